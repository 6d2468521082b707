// What the visitors know of the file being walked, beyond its tree.
import type { SymbolFact } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';
import type { Aside, Prepared } from './preprocessor.ts';

export interface File {
  isCpp: boolean;
  code: string;
  /** Those that the walk has not come to yet, the next one last. */
  asides: Aside[];
  /** The namespace that the walk is in. The global one has no symbol. */
  namespace: SymbolFact | undefined;
  /** Whether that is, or is inside, one with no name. */
  isPrivate: boolean;
  /** What the walk is directly inside. */
  place: 'namespace' | 'class' | 'block';
  /** The parameters of the template whose declaration comes next. */
  generics: SymbolFact[];
}

const files = new WeakMap<Walker, File>();

export function startFile(walker: Walker, { code, asides }: Prepared, isCpp: boolean): void {
  const pending = asides.toSorted((a, b) => b.start - a.start);
  files.set(walker, {
    isCpp,
    code,
    asides: pending,
    namespace: undefined,
    isPrivate: false,
    place: 'namespace',
    generics: [],
  });
}

export const fileOf = (walker: Walker): File => files.get(walker) as File;

/** Runs `walk` with some of the state changed. */
export function withState<Result>(walker: Walker, changes: Partial<File>, walk: () => Result): Result {
  const outer = fileOf(walker);
  files.set(walker, { ...outer, ...changes });
  const result = walk();
  files.set(walker, outer);
  return result;
}

/** Runs `walk` as if it stood directly in a namespace. */
export function inNamespace<Result>(walker: Walker, namespace: SymbolFact | undefined, walk: () => Result): Result {
  const { parent } = walker.out;
  walker.out.parent = namespace;
  const result = withState(walker, { namespace, place: 'namespace' }, walk);
  walker.out.parent = parent;
  return result;
}
