// Declarations of variables, fields and functions, which share one syntax, and the templates around them.
import { atPosition, either, listExpr, NOTHING, UNKNOWN } from '../../facts/expressions.ts';
import { type Expr, Flag, type SymbolFact } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { atHomeOf, define } from './definitions.ts';
import { fileOf, inNamespace, withState } from './file.ts';
import { declareFunction, hasSpecifier } from './functions.ts';
import { walkArguments, walkInitialiser } from './initialisers.ts';
import { pathOf } from './names.ts';
import { announce, isRecord } from './records.ts';
import { applyLayers, type Declarator, isFunction, isNamedType, namedType, takeApart } from './types.ts';

const isAuto = (type: SyntaxNode | undefined): boolean => type?.type === 'placeholder_type_specifier';

/** A name is declared twice in a block when each branch of an `#if` has its own. */
function declareLocal(id: SyntaxNode, value: Expr, walker: Walker): void {
  if (id.type === 'structured_binding_declarator') {
    for (const [at, each] of id.children.entries()) walker.local(each, atPosition('item', value, at));
    return;
  }
  walker.local(id, either(walker.localNamed(walker.text(id), { inThisBlock: true })?.value, value));
}

/** Declares the variable of a loop or a condition, which is given a value. */
export function declareGiven(node: SyntaxNode, given: Expr, walker: Walker): void {
  const [type, { id, layers }] = [child(node, 'type'), takeApart(child(node, 'declarator'))];
  const value = isAuto(type) ? given : applyLayers(walker.visit(type), layers, walker);
  if (id) declareLocal(id, value, walker);
}

/** In a block, `Lock lock(mutex)` makes an object, though the grammar takes it for a function. */
function asVariable(declarator: Declarator, node: SyntaxNode, walker: Walker): Declarator {
  const { layers } = declarator;
  const { isCpp, place } = fileOf(walker);
  const list = child(layers.at(-1), 'parameters');
  const couldBeValue = (each: SyntaxNode): boolean =>
    !takeApart(child(each, 'declarator')).id &&
    each.children.every((part) => part.field === 'declarator' || isNamedType(part));
  const isVariable = isCpp && place === 'block' && list?.children.length && list.children.every(couldBeValue);
  if (!isVariable || hasSpecifier(node, 'extern', walker)) return declarator;
  return { ...declarator, layers: layers.slice(0, -1), initialiser: { ...list, type: 'argument_list' } };
}

/** Walks a variable's type and initialiser, and returns its value. */
function walkValue(node: SyntaxNode, { layers, initialiser }: Declarator, base: () => Expr, walker: Walker): Expr {
  const type = child(node, 'type');
  const { isCpp, place } = fileOf(walker);
  const isMade = initialiser
    ? initialiser.type.endsWith('_list')
    : place !== 'class' && !hasSpecifier(node, 'extern', walker);
  if (isCpp && isMade && layers.length === 0 && type && isNamedType(type)) {
    const isDesignated = initialiser?.children[0]?.type === 'initializer_pair';
    if (!isDesignated)
      return namedType(type, walker, initialiser ? listExpr(walkArguments(initialiser, walker)) : NOTHING);
  }
  const declared = isAuto(type) ? UNKNOWN : applyLayers(base(), layers, walker);
  const given = walkInitialiser(initialiser, declared, walker);
  return isAuto(type) ? given : declared;
}

function declareVariable(node: SyntaxNode, declarator: Declarator, base: () => Expr, walker: Walker): void {
  const { id, initialiser } = declarator;
  const { place } = fileOf(walker);
  const [isStatic, isExtern] = [hasSpecifier(node, 'static', walker), hasSpecifier(node, 'extern', walker)];
  if (!id || id.start === id.end || place === 'block') {
    const value = walkValue(node, declarator, base, walker);
    if (id && isExtern) walker.name(id);
    else if (id) declareLocal(id, value, walker);
    return;
  }
  const path = pathOf(id);
  const isAnnounced = !initialiser && (place === 'class' ? isStatic : isExtern);
  const flags = Flag.annotated | (isAnnounced ? Flag.prototype : 0) | (isStatic ? Flag.included : 0);
  atHomeOf(path, walker, () => {
    // A type that is defined here does not belong to the variable.
    if (isRecord(child(node, 'type'))) base();
    const symbol = define(path.id, node, fileOf(walker).place === 'class' ? 'property' : 'variable', { flags }, walker);
    symbol.value = walker.out.inside(symbol, () => walkValue(node, declarator, base, walker));
  });
}

/** A declaration of no name: of a type alone, or of a struct or a union whose fields are those of the one around it. */
function declareNothing(type: SyntaxNode | undefined, walker: Walker): void {
  const body = child(type, 'body');
  if (type && isRecord(type) && !body) announce(type, walker);
  else walker.visit(body?.type === 'field_declaration_list' && !child(type, 'name') ? body : type);
}

function declaration(node: SyntaxNode, walker: Walker): undefined {
  const type = child(node, 'type');
  let walked: Expr | undefined;
  const base = (): Expr => {
    walked ??= type && isNamedType(type) ? namedType(type, walker) : walker.visit(type);
    return walked;
  };
  if (!child(node, 'declarator')) declareNothing(type, walker);
  for (const [at, part] of node.children.entries()) {
    if (part.field !== 'declarator') continue;
    const declarator = asVariable(takeApart(part), node, walker);
    const next = node.children[at + 1];
    if (/value$/.test(next?.field ?? '')) declarator.initialiser = next;
    // A field whose name is in parentheses had a macro around it that makes it a pointer.
    const isPointer =
      node.type === 'field_declaration' && child(part, 'declarator')?.type === 'parenthesized_declarator';
    if (isFunction(declarator.layers.at(-1)) && !isPointer) declareFunction(node, declarator, base, walker);
    else declareVariable(node, declarator, base, walker);
  }
  if (isFunction(takeApart(child(node, 'declarator')).layers.at(-1))) return;
  // A bit field's width, an attribute, or the body of something that a macro declares.
  for (const part of node.children) if (!part.field || part.field === 'body') walker.visit(part);
}

function declareTemplateParameter(node: SyntaxNode, walker: Walker): SymbolFact {
  const inner = node.type === 'template_template_parameter_declaration' ? node.children.at(-1) : undefined;
  if (inner) return declareTemplateParameter(inner, walker);
  walker.visit(child(node, 'type') ?? child(node, 'default_type'));
  walker.visit(child(node, 'default_value'));
  const id = child(node, 'type')
    ? takeApart(child(node, 'declarator')).id
    : node.children.find(({ field }) => field !== 'default_type');
  return walker.typeParameter(id ?? { name: '', start: node.start });
}

export const declarationVisitors: Visitors = {
  declaration,
  field_declaration: declaration,
  function_definition: declaration,
  template_declaration: (node, walker) =>
    walker.block(() => {
      const generics = child(node, 'parameters')?.children.map((each) => declareTemplateParameter(each, walker)) ?? [];
      return withState(walker, { generics }, () => {
        // The definition starts with the template.
        for (const part of node.children)
          if (!part.field) walker.visit(part === node.children.at(-1) ? { ...part, start: node.start } : part);
        return undefined;
      });
    }),
  friend_declaration(node, walker) {
    const [friend] = node.children.slice(-1);
    if (friend?.type === 'function_definition')
      return inNamespace(walker, fileOf(walker).namespace, () => walker.visit(friend));
    return walker.block(() => withState(walker, { place: 'block' }, () => walker.visitChildren(node)));
  },
  template_instantiation: (node, walker) =>
    walker.block(() => withState(walker, { place: 'block' }, () => declaration(node, walker))),
};
