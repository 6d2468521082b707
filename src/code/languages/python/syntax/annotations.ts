// Annotations. Each evaluates to "a value of this type", as far as that helps to find a member.
import {
  BUILTIN,
  binary,
  eitherOf,
  listExpr,
  memberExpr,
  NOTHING,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { SyntaxNode } from '../../tree-sitter.ts';
import type { Walker } from './walker.ts';

const LISTS = /^([Ll]ist|[Ss]et|Sequence|Iterable|Iterator|Collection)$/;
const MAPS = /^([Dd]ict|(Mutable)?Mapping|[Dd]efault[Dd]ict|OrderedDict)$/;
const DOTTED_NAME = /(?<![\p{ID_Continue}'"]\s*['"])[\p{ID_Start}_][\p{ID_Continue}.]*/gu;

export function annotation(node: SyntaxNode | undefined, walker: Walker): Expr {
  switch (node?.type) {
    case undefined:
      return UNKNOWN;
    case 'none':
      return NOTHING;
    case 'type':
    case 'parenthesized_expression':
    case 'union_type':
    case 'binary_operator':
      return eitherOf(node.children.map((part) => annotation(part, walker)));
    case 'string':
      return quoted(node, walker);
    case 'generic_type':
    case 'subscript':
      return generic(node, walker);
    default: {
      const type = walker.visit(node);
      const { owner } = walker.frame;
      return unary('instance', owner && walker.text(node) === 'Self' ? symbolExpr(owner) : type);
    }
  }
}

function generic({ children: [base, ...rest] }: SyntaxNode, walker: Walker): Expr {
  const name = walker.text(base).split('.').at(-1) ?? '';
  const type = walker.visit(base);
  const nodes = rest.flatMap((node) => (node.type === 'type_parameter' ? node.children : node));
  // The strings in `Literal[…]`, and after the type in `Annotated[…]`, are not names.
  const typeCount = name === 'Literal' ? 0 : name === 'Annotated' ? 1 : nodes.length;
  const types = nodes.slice(0, typeCount).map((node) => annotation(node, walker));
  for (const node of nodes.slice(typeCount)) walker.visit(node.type === 'type' ? node.children[0] : node);

  const [first = UNKNOWN] = types;
  if (/^(Optional|Union|Annotated|Final|ClassVar)$/.test(name)) return eitherOf(types);
  if (/^[Tt]ype$/.test(name)) return first.op === 'instance' ? unary('subclass', first.of) : UNKNOWN;
  if (name === 'Literal') return BUILTIN;
  if (MAPS.test(name)) return binary('map', first, types[1] ?? UNKNOWN);
  if (/^[Tt]uple$/.test(name))
    return walker.text(nodes[1]) === '...' ? unary('list', first) : unary('tuple', listExpr(types));
  if (/^(Awaitable|Coroutine)$/.test(name)) return unary('promise', types.at(-1) ?? UNKNOWN);
  return LISTS.test(name) ? unary('list', first) : unary('instance', type);
}

/** A forward reference. Every name in it is a use; only a plain one gives a type. */
function quoted(node: SyntaxNode, walker: Walker): Expr {
  const text = walker.text(node).slice(1, -1);
  const types = [...text.matchAll(DOTTED_NAME)].map(({ 0: dotted, index }) => {
    const at = node.start + 1 + index;
    const [first = '', ...rest] = dotted.split('.');
    if (first === 'None') return NOTHING;
    const root = walker.out.use(walker.name(first, node.start), at, false);
    return unary(
      'instance',
      rest.reduce((of, name) => walker.out.use(memberExpr(of, name), at, false), root),
    );
  });
  const plain = /^(Optional\[)?[^[\]]*\]?$/.exec(text);
  return plain ? eitherOf(types.slice(plain[1] ? 1 : 0)) : UNKNOWN;
}
