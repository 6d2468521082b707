// What a file's package and imports put in scope.
import { listExpr, lookupExpr, memberExpr, orElse, packageExpr, symbolExpr } from '../../facts/expressions.ts';
import { type Expr, Flag, Space } from '../../facts/facts.ts';
import type { Name, Walker } from '../common/walker.ts';

export interface Import {
  path: Name[];
  isStar: boolean;
  isStatic?: boolean;
  rename?: Name;
}

export const isCapitalised = (name: string): boolean => /^\p{Lu}/u.test(name);

/** Whether this may be the class in which Java finds the top-level functions of a Kotlin file. */
export const isFacade = (name: string): boolean => /.Kt$/.test(name);

/** What a path names. By custom, a package ends before the first capital. */
function follow({ path, isStar, isStatic }: Import, walker: Walker): Expr {
  const names = path.map((id) => walker.text(id));
  const capital = names.findIndex(isCapitalised);
  const length = capital >= 0 ? capital : names.length - Number(!isStar) - Number(isStatic === true);
  let reached = packageExpr(names.slice(0, length).join('.'));
  for (const [at, id] of path.entries()) {
    if (at < length) continue;
    const name = walker.text(id);
    const named = isFacade(names[at - 1] ?? '') ? lookupExpr(listExpr([reached]), name) : memberExpr(reached, name);
    walker.use(named, id, { space: Space.both });
    reached = isFacade(name) ? orElse(named, reached) : named;
  }
  return reached;
}

/** Runs `walk` in a file's scope: its imports, then its package, then its star imports. */
export function inFileScope(home: Name[], imports: Import[], walker: Walker, walk: () => void): void {
  const { out } = walker;
  const packageName = home.map((id) => walker.text(id)).join('.');
  const named = out.declare('', 'namespace', 0, 0, Space.both);
  const stars: Expr[] = [];
  for (const each of imports) {
    const [value, last] = [follow(each, walker), each.path.at(-1)];
    if (each.isStar) stars.push(value);
    else if (each.rename) walker.bind(walker.alias(each.rename, value));
    else if (last) out.inside(named, () => walker.alias(last, value, Flag.member));
  }
  walker.addLevel(packageExpr(''));
  const packages = stars.flatMap((star) => (star.op === 'package' ? star.name : []));
  if (packages.length > 0) walker.addLevel(packageExpr(...packages));
  const classes = stars.filter(({ op }) => op !== 'package');
  if (classes.length > 0) walker.addLevel(classes.reduce(orElse));
  walker.addLevel(packageExpr(packageName));
  walker.addLevel(symbolExpr(named));
  out.inside(walker.package(packageName, 0), walk);
}
