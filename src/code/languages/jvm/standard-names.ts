// The collections of Java's and Kotlin's libraries. Whatever holds values of one type counts as a list.
import { type Natives, natives, words } from '../natives.ts';

const LISTS = words(`
  ArrayDeque ArrayList BlockingQueue Collection ConcurrentLinkedQueue CopyOnWriteArrayList CopyOnWriteArraySet Deque
  EnumSet HashSet Iterable Iterator LinkedHashSet LinkedList List ListIterator NavigableSet PriorityQueue Queue Sequence
  Set SortedSet Stack Stream TreeSet Vector AtomicReference Optional SoftReference Supplier ThreadLocal WeakReference`);

const MAPS = words(`
  ConcurrentHashMap ConcurrentMap Entry EnumMap HashMap Hashtable IdentityHashMap LinkedHashMap Map NavigableMap
  SortedMap TreeMap WeakHashMap`);

export const withoutMutable = (typeName: string): string => typeName.replace(/^Mutable(?=.)/, '');

export function shapeOf(typeName: string): 'list' | 'map' | undefined {
  const name = withoutMutable(typeName);
  return LISTS.has(name) ? 'list' : MAPS.has(name) ? 'map' : undefined;
}

const FILTERS = 'dropWhile filter filterNot onEach sortedBy sortedByDescending distinctBy takeWhile';
const FINDERS = 'find findLast first firstOrNull last lastOrNull maxByOrNull minByOrNull single singleOrNull';

export const NATIVES: Natives = natives({
  methods: {
    itself: `${FILTERS} distinct drop filterNotNull findAny findFirst limit reversed skip sorted sortedWith subList take`,
    value: `${FINDERS} computeIfAbsent element get getFirst getLast getOrNull getOrPut getValue next orElse orElseGet
      orElseThrow poll pollFirst pollLast pop previous removeAt removeFirst removeLast`,
    values: 'values',
    keys: 'keySet',
    entries: 'entrySet',
    items: 'asSequence iterator listIterator parallelStream stream toList toMutableList toSet toTypedArray',
    mapped: 'map mapNotNull',
    flattened: 'flatMap',
  },
  fields: { values: 'values', keys: 'keys', entries: 'entries' },
  passes: {
    first: `${FILTERS} ${FINDERS} all allMatch any anyMatch associate associateBy count flatMap forEach groupBy ifPresent
      indexOfFirst joinToString map mapNotNull mapToDouble mapToInt mapToLong none noneMatch partition peek removeIf sumOf`,
    second: 'fold forEachIndexed mapIndexed',
    both: 'sort sorted',
  },
});
