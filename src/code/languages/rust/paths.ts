// Names and paths such as `a::b::C`. Whatever stands before `::` is looked up among modules and types.
import {
  binary,
  lookupExpr,
  memberExpr,
  moduleExpr,
  NOTHING,
  symbolExpr,
  THIS_MODULE,
  UNKNOWN,
  unary,
} from '../../facts/expressions.ts';
import { type Expr, Flag, has, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Name, Usage, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { PRELUDE, PRELUDE_TRAITS, STANDARD_CRATES } from './standard-names.ts';

export const AS_TYPE: Usage = { space: Space.type };

const standardImports = new WeakMap<SymbolFact, string>();
const itemKey = (name: string): string => `item ${name}`;

/** Makes the current scope remember that it imports or declares a name. It is still looked up through the levels. */
export function noteItem(item: SymbolFact, walker: Walker): void {
  const standard = item.value && standardName(item.value, walker);
  if (standard) standardImports.set(item, standard);
  walker.bind(item, itemKey(item.name));
}

export function notedItem(name: string, walker: Walker): SymbolFact | undefined {
  return walker.localNamed(itemKey(name));
}

/** The `mod` blocks around the place that is being walked, innermost first. */
export function inlineModules(walker: Walker): SymbolFact[] {
  const modules: SymbolFact[] = [];
  for (let each = walker.out.parent; each; each = each.parent)
    if (each.kind === 'namespace' && each.name) modules.push(each);
  return modules;
}

/** The module that is this many steps above the current one. */
function moduleAbove(steps: number, walker: Walker): Expr {
  const modules = inlineModules(walker);
  const inline = modules[steps];
  if (inline) return symbolExpr(inline);
  return steps === modules.length
    ? THIS_MODULE
    : moduleExpr(
        Array(steps - modules.length)
          .fill('super')
          .join('::'),
      );
}

function ownType({ frame: { owner } }: Walker): Expr {
  if (!owner) return UNKNOWN;
  return has(owner, Flag.extension) ? (owner.bases[0] ?? UNKNOWN) : symbolExpr(owner);
}

/** The first name of a path. A variable hides no module or type. */
export function pathHead(id: Name, walker: Walker, usage: Usage = {}): Expr {
  const name = walker.text(id);
  if (name === 'crate' || name === '$crate') return moduleExpr('crate');
  if (name === 'self' || name === 'super') return moduleAbove(name === 'self' ? 0 : 1, walker);
  if (name === 'Self') return usage.call ? walker.use(ownType(walker), id, usage) : ownType(walker);
  if (name.startsWith('$')) return UNKNOWN;
  if (usage.space !== Space.type && usage.space !== Space.both) return walker.name(id, usage);
  if (STANDARD_CRATES.has(name)) return moduleExpr(name);
  const isHidden = walker.localNamed(name)?.kind === 'variable';
  return walker.use(isHidden ? lookupExpr(walker.levels, name) : walker.meaning(name), id, usage);
}

/** What `qualifier::name` means. */
export function pathStep(qualifier: Expr, id: Name, walker: Walker, usage: Usage = {}): Expr {
  const name = walker.text(id);
  if (name === 'super') return superOf(qualifier, walker);
  // `Default::default()` may run any implementation.
  const isPreludeTrait = qualifier.op === 'lookup' && PRELUDE_TRAITS.has(qualifier.name);
  const member = memberExpr(isPreludeTrait ? UNKNOWN : unary('qualifier', qualifier), name);
  // A path never names a field, which having arguments rules out.
  walker.use(member, id, { ...usage, args: UNKNOWN });
  return usage.space === undefined ? binary('fitting', member, UNKNOWN) : member;
}

function superOf(module: Expr, walker: Walker): Expr {
  if (module.op === 'module') return moduleExpr(module.name ? `${module.name}::super` : 'super');
  return module.op === 'symbol' ? moduleAbove(inlineModules(walker).indexOf(module.symbol) + 1, walker) : UNKNOWN;
}

/** Records the uses in a path, and returns what it names. In a `use` list it continues a `prefix`. */
export function path(node: SyntaxNode | undefined, walker: Walker, usage?: Usage, prefix?: Expr): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case 'scoped_identifier':
    case 'scoped_type_identifier': {
      const [before, id] = [child(node, 'path'), child(node, 'name')];
      if (!before) return lookupExpr(NOTHING, walker.text(id));
      const qualifier = path(before, walker, AS_TYPE, prefix);
      return id ? pathStep(qualifier, id, walker, usage) : UNKNOWN;
    }
    case 'generic_type':
    case 'generic_type_with_turbofish':
      walker.visitChildren(child(node, 'type_arguments'));
      return path(child(node, 'type'), walker, usage);
    case 'bracketed_type':
      return path(node.children[0], walker, usage);
    case 'qualified_type':
      walker.visit(child(node, 'type'));
      return path(child(node, 'alias'), walker, usage);
    default:
      if (/^((type_)?identifier|primitive_type|self|super|crate)$/.test(node.type))
        return prefix ? pathStep(prefix, node, walker, usage) : pathHead(node, walker, usage);
      walker.visit(node);
      return UNKNOWN;
  }
}

/** The name that something has in the standard library, if the file shows that it comes from there. */
export function standardName(expr: Expr, walker: Walker): string | undefined {
  switch (expr.op) {
    case 'module':
      return STANDARD_CRATES.has(expr.name) ? expr.name : undefined;
    case 'qualifier':
    case 'fitting':
      return standardName(expr.of, walker);
    case 'member':
      return standardName(expr.of, walker) && expr.name;
    case 'lookup': {
      const item = notedItem(expr.name, walker);
      if (item) return standardImports.get(item);
      return PRELUDE.has(expr.name) ? expr.name : undefined;
    }
    default:
      return undefined;
  }
}
