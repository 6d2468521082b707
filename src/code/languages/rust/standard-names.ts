// What is known of Rust's standard library. `Option`, `Result` and cells count as lists of what they hold.
import { type Natives, natives, words } from '../natives.ts';

export const STANDARD_CRATES: ReadonlySet<string> = words('std core alloc');

const PRIMITIVES: ReadonlySet<string> = words(
  'bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize',
);

export const PRELUDE_TRAITS: ReadonlySet<string> = words(`
  AsMut AsRef Clone Copy Default DoubleEndedIterator Drop Eq ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator
  Into IntoIterator Iterator Ord PartialEq PartialOrd Send Sized Sync ToOwned ToString TryFrom TryInto Unpin`);

export const PRELUDE: ReadonlySet<string> = new Set([
  ...PRIMITIVES,
  ...PRELUDE_TRAITS,
  ...words('Box Err None Ok Option Result Some String Vec drop'),
]);

export const STANDARD_MACROS: ReadonlySet<string> = words(`
  assert assert_eq assert_ne cfg concat dbg debug_assert debug_assert_eq debug_assert_ne env eprint eprintln format
  format_args matches panic print println stringify thread_local todo try unimplemented unreachable vec write writeln`);

export const POINTERS: ReadonlySet<string> = words(
  'Arc Box Cow ManuallyDrop MutexGuard Pin Rc Ref RefMut RwLockReadGuard RwLockWriteGuard',
);
/** A pointer is taken for what it points to, but has these methods of its own. */
export const POINTER_METHODS: ReadonlySet<string> = words('as_mut as_ref clone deref deref_mut get_mut get_ref');

export const LISTS: ReadonlySet<string> = words(
  'BTreeSet BinaryHeap HashSet LinkedList Mutex Option RefCell Result RwLock Vec VecDeque',
);
export const MAPS: ReadonlySet<string> = words('BTreeMap HashMap');
export const ITERATORS: ReadonlySet<string> = words('DoubleEndedIterator ExactSizeIterator IntoIterator Iterator');

export const NATIVES: Natives = natives({
  methods: {
    itself: `as_deref as_deref_mut as_mut as_ref as_slice by_ref chain cloned copied filter inspect lock map_err ok ok_or
      ok_or_else or or_else peekable read rev skip skip_while step_by take take_while to_vec write`,
    value: 'borrow borrow_mut expect unwrap unwrap_or unwrap_or_default unwrap_or_else',
    values: `back find first first_mut front get get_mut into_values last last_mut max_by_key min_by_key next nth peek pop
      pop_back pop_front values values_mut`,
    keys: 'into_keys keys',
    items: 'drain into_iter iter iter_mut',
    mapped: 'map',
    flattened: 'and_then filter_map find_map flat_map',
    builtin: 'contains contains_key count is_empty is_err is_none is_ok is_some len',
  },
  passes: {
    first: `all and_then any filter filter_map find find_map flat_map for_each inspect is_some_and map max_by_key
      min_by_key position retain skip_while sort_by_key take_while`,
    both: 'max_by min_by sort_by',
  },
});
