// What the C and C++ standard libraries declare, as far as it leads to the tree's own types.
import { type Natives, natives, words } from '../natives.ts';

/** A file of the tree that has one of these names is not what angle brackets mean. */
export const SYSTEM_HEADERS: ReadonlySet<string> = words(`
  assert complex ctype dirent dlfcn endian errno error fcntl fenv float fnmatch getopt glob grp inttypes io limits
  locale malloc math memory netdb poll process pthread pwd regex sched search semaphore setjmp signal stdalign stdarg
  stdatomic stdbool stddef stdint stdio stdlib string strings syslog termios threads time unistd utime wchar wctype
  windows`);

/** Templates that hold values of their first argument. */
export const HOLDERS: ReadonlySet<string> = words(`
  array deque forward_list initializer_list list multiset optional priority_queue queue set shared_ptr span stack
  unique_ptr unordered_multiset unordered_set vector weak_ptr`);

export const MAPS: ReadonlySet<string> = words('map multimap unordered_map unordered_multimap');

/** Functions that give a pointer to their first template argument. */
export const MAKERS: ReadonlySet<string> = words('make_optional make_shared make_unique');
export const POINTER_CASTS: ReadonlySet<string> = words('const_pointer_cast dynamic_pointer_cast static_pointer_cast');

/** A pointer and an iterator are both taken for a list of what they point to. */
export const NATIVES: Natives = natives({
  methods: {
    value: 'at back emplace_back emplace_front front top value value_or',
    values: 'data get lock release',
    items: 'begin cbegin cend crbegin end find lower_bound rbegin rend upper_bound',
    builtin: 'contains count empty has_value size',
  },
  fields: { first: 'first', second: 'second' },
});
