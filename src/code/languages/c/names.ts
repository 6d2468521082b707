// Names, with their qualifiers and template arguments.
import { genericExpr, listExpr, lookupExpr, memberExpr, packageExpr, UNKNOWN } from '../../facts/expressions.ts';
import { type Expr, itemsOf, joinNames, Space } from '../../facts/facts.ts';
import type { Usage, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';

export const AS_TYPE: Usage = { space: Space.type };

export interface Part {
  id: SyntaxNode;
  typeArguments?: SyntaxNode[];
}

/** A name as written. `isRooted` says that it starts with `::`. */
export interface Path extends Part {
  scopes: Part[];
  isRooted: boolean;
}

function partOf(node: SyntaxNode): Part {
  if (node.type === 'dependent_name' && node.children[0]) return partOf(node.children[0]);
  if (!node.type.startsWith('template_')) return { id: node };
  return { id: child(node, 'name') ?? node, typeArguments: child(node, 'arguments')?.children ?? [] };
}

export function pathOf(node: SyntaxNode): Path {
  const scopes: Part[] = [];
  let rest = node;
  for (let inner = child(rest, 'name'); rest.type === 'qualified_identifier' && inner; inner = child(rest, 'name')) {
    const scope = child(rest, 'scope');
    if (scope) scopes.push(partOf(scope));
    rest = inner;
  }
  return { ...partOf(rest), scopes, isRooted: rest !== node && !child(node, 'scope') };
}

export const levelsOf = (walker: Walker): Expr[] => itemsOf(walker.levels) ?? [UNKNOWN];

/** The namespaces that some names could spell from here, as one level for each namespace around. */
export function namespacesFor(names: string[], isRooted: boolean, walker: Walker): Expr[] {
  const alias = walker.localNamed(names[0] ?? '')?.value;
  const isAliased = alias?.op === 'package';
  const starts = isAliased ? [alias] : isRooted ? [packageExpr('')] : levelsOf(walker);
  const rest = names.slice(isAliased ? 1 : 0);
  return starts.flatMap((level) =>
    level.op === 'package' ? packageExpr(...level.name.split(' ').map((outer) => rest.reduce(joinNames, outer))) : [],
  );
}

/** The name, if it is or may be one of the standard library's. */
export function standardName({ id, scopes }: Path, walker: Walker): string | undefined {
  const isStandard = scopes[0]
    ? scopes.length === 1 && walker.text(scopes[0].id) === 'std'
    : levelsOf(walker).some((level) => level.op === 'package' && level.name.split(' ').includes('std'));
  return isStandard ? walker.text(id) : undefined;
}

/** A variable does not hide a tag, so that `struct item *item` leaves `struct item` what it was. */
function bareMeaning(name: string, isType: boolean, walker: Walker): Expr {
  return isType && walker.localNamed(name)?.kind === 'variable'
    ? lookupExpr(walker.levels, name)
    : walker.meaning(name);
}

/** What a name means. The uses in its qualifiers are recorded, and its own is not. */
export function meaningOf({ id, scopes, isRooted }: Path, isType: boolean, walker: Walker): Expr {
  const name = walker.text(id);
  const last = scopes.at(-1);
  if (!last) return isRooted ? lookupExpr(listExpr([packageExpr('')]), name) : bareMeaning(name, isType, walker);
  const names = scopes.map((scope) => walker.text(scope.id));
  if (names[0] === 'std') {
    for (const scope of scopes) visitArguments(scope, walker);
    return memberExpr(packageExpr(names.join('.')), name);
  }
  // Only other files can say whether the qualifier is a namespace or a class.
  const scope = usePath({ ...last, scopes: scopes.slice(0, -1), isRooted }, AS_TYPE, walker);
  return lookupExpr(listExpr([...namespacesFor(names, isRooted, walker), scope]), name);
}

export function visitArguments({ typeArguments = [] }: Part, walker: Walker): Expr[] {
  return typeArguments.map((each) => walker.visit(each));
}

export function usePath(path: Path, usage: Usage, walker: Walker): Expr {
  if (path.id.type === 'decltype') return walker.visit(path.id);
  const name = walker.use(meaningOf(path, usage.space === Space.type, walker), path.id, usage);
  return genericExpr(name, visitArguments(path, walker));
}
