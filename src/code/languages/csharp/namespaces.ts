// Namespaces and `using` directives, which together make the levels in which a name is looked up.
import { orElse, packageExpr, symbolExpr } from '../../facts/expressions.ts';
import { type Expr, Flag, joinNames, packageOf, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { partsOf } from './directives.ts';
import { walkStatements } from './statements.ts';
import { usedName, walkType } from './types.ts';

const dotted = (node: SyntaxNode | undefined, walker: Walker): string => walker.text(node).replace(/[\s@]/g, '');

/** `a.b` gives the global namespace, `a` and `a.b`. */
function namespacesAround(name: string): string[] {
  const parts = name ? name.split('.') : [];
  return ['', ...parts.map((_, at) => parts.slice(0, at + 1).join('.'))];
}

function declareAlias(directive: SyntaxNode, id: SyntaxNode, owner: SymbolFact, walker: Walker): void {
  const { named, value } = walkType(directive.children.at(-1), walker);
  const declare = (symbol: SymbolFact): void => {
    symbol.flags |= named ? Flag.alias : 0;
    symbol.value = named ?? value;
  };
  declare(
    walker.out.inside(owner, () => walker.out.declare(walker.text(id), 'type', Flag.member, id.start, Space.both)),
  );
  // Which other files are in its project is not known, so it is in doubt there.
  if (walker.text(directive).startsWith('global'))
    declare(walker.define(id, directive, 'type', Flag.packaged | Flag.member | Flag.rebound));
}

/** The levels that some directives add, outermost first. They do not see each other. */
function levelsOfUsings(directives: SyntaxNode[], namespace: string, walker: Walker): Expr[] {
  const packages: string[] = [];
  const statics: Expr[] = [];
  let aliases: SymbolFact | undefined;
  for (const directive of directives) {
    const [id, target] = [child(directive, 'name'), directive.children.at(-1)];
    if (id) {
      aliases ??= walker.out.declare('', 'namespace', 0, directive.start, Space.both);
      declareAlias(directive, id, aliases, walker);
    } else if (/\busing\s+static\b/.test(walker.text(directive))) {
      statics.push(usedName(target, walker));
    } else {
      const [written = '', absolute] = dotted(target, walker).split('::');
      packages.push(...(absolute ? [absolute] : namespacesAround(namespace).map((each) => joinNames(each, written))));
    }
  }
  return [
    statics.length > 0 ? statics.reduce(orElse) : [],
    packages.length > 0 ? packageExpr(...packages) : [],
    aliases ? symbolExpr(aliases) : [],
  ].flat();
}

/** Walks the inside of a namespace. Its own types come before what its directives bring in. */
function walkBody(name: string, parts: SyntaxNode[], at: number, walker: Walker): void {
  const split = parts.findIndex(({ type }) => type === 'file_scoped_namespace_declaration');
  const own = split < 0 ? parts : parts.slice(0, split);
  const ofType = (type: string): SyntaxNode[] => own.filter((part) => part.type === type);
  walker.within(walker.package(name, at), {}, () => {
    const usings = walker.block(() => {
      walker.addLevel(packageExpr(name));
      return levelsOfUsings(ofType('using_directive'), name, walker);
    });
    for (const level of [...usings, packageExpr(name)]) walker.addLevel(level);
    walkStatements(ofType('global_statement').flatMap(partsOf), walker);
    for (const part of own) if (!/^(using_directive|global_statement)$/.test(part.type)) walker.visit(part);
    if (parts[split]) walkNamespace(parts[split], parts.slice(split + 1), walker);
  });
}

function walkNamespace(node: SyntaxNode, parts: SyntaxNode[], walker: Walker): undefined {
  const { parent } = walker.out;
  const outer = parent?.kind === 'namespace' ? parent.name : parent ? packageOf(parent) : '';
  const name = joinNames(outer, dotted(child(node, 'name'), walker));
  walker.block(() => {
    for (const each of namespacesAround(name).slice(namespacesAround(outer).length, -1))
      walker.addLevel(packageExpr(each));
    walkBody(name, parts, node.start, walker);
  });
}

export function walkFile(root: SyntaxNode, walker: Walker): void {
  walkBody('', partsOf(root), 0, walker);
}

export const namespaceVisitors: Visitors = {
  namespace_declaration: (node, walker) =>
    walkNamespace(
      node,
      node.children.flatMap((part) => (part.field === 'body' ? partsOf(part) : part.field ? [] : part)),
      walker,
    ),
  extern_alias_directive: () => undefined,
};
