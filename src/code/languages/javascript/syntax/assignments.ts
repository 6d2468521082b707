// Assignments widen what a variable may hold. In JavaScript they also declare fields and methods.
import type { Node } from 'oxc-parser';
import { mark } from '../../../facts/builder.ts';
import { either, memberExpr, symbolExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, Flag, GLOBAL_OBJECT, has, nameOf, type SymbolFact } from '../../../facts/facts.ts';
import { defineAs, isDefinitionValue, kindFor } from './named-values.ts';
import { bare, isMember, propertyName } from './nodes.ts';
import { destructure } from './patterns.ts';
import type { NodeOf, Walker } from './walker.ts';

type Assignment = NodeOf<'AssignmentExpression'>;
type Member = NodeOf<'MemberExpression'>;

function widen(symbol: SymbolFact, value: Expr): void {
  const holdsValues = (symbol.kind === 'variable' || symbol.kind === 'property') && !has(symbol, Flag.alias);
  if (!holdsValues) symbol.flags |= Flag.rebound;
  else if (!has(symbol, Flag.annotated)) symbol.value = either(symbol.value, value);
}

/** Assigns to a name or a pattern. */
export function assignTo(target: Node, value: Expr, walker: Walker): void {
  destructure(bare(target), { value, annotated: false, picked: false }, walker, (id, binding) => {
    const name = walker.visit(id);
    walker.whenBound(() => {
      if (name.op !== 'symbol') return;
      widen(name.symbol, binding.value);
      if (binding.picked) name.symbol.forwards = either(name.symbol.forwards, binding.value);
    });
  });
}

export function walkAssignment(node: Assignment, walker: Walker): Expr {
  const target = bare(node.left);
  walker.narrowings.forget(target);
  const name = propertyName(target);
  if (target.type === 'MemberExpression' && name !== undefined) {
    const isOwnField = target.object.type === 'ThisExpression' && walker.frame.owner !== undefined;
    if (isOwnField) return assignField(node, target, name, walker);
    if (isDefinitionValue(node.right) && node.operator === '=') return assignMethod(node, target, name, walker);
  }
  const value = walker.visit(node.right);
  const replaces = node.operator === '=' || /^(\|\||&&|\?\?)=$/.test(node.operator);
  if (replaces) assignTo(target, value, walker);
  else walker.visit(target);
  if (replaces && target.type === 'MemberExpression' && name === 'prototype')
    inherit(target.object, prototypeSource(node.right), walker);
  else if (replaces && target.type === 'MemberExpression' && name !== undefined)
    assignProperty(target, name, value, walker);
  return node.operator === '=' ? value : UNKNOWN;
}

/** `something.name = value`, where the value is not written as a function. */
function assignProperty(target: Member, name: string, value: Expr, walker: Walker): void {
  walker.out.assignMember(name, value);
  const object = bare(target.object);
  const holder = object.type === 'Identifier' ? walker.name(object.name) : UNKNOWN;
  walker.whenBound(() => {
    const replaced = holder.op === 'symbol' ? holder.symbol.members.filter((member) => member.name === name) : [];
    for (const member of replaced) widen(member, value);
    // `Shop.prototype.save = save` hands out `save` under its own name.
    if (nameOf(value) === name) mark(value, Flag.handedOut | Flag.patches | (isGlobalObject(holder) ? Flag.global : 0));
  });
}

/** The class in `Base.prototype`, `Object.create(Base.prototype)` or `new Base()`. */
function prototypeSource(node: Node | undefined): Node | undefined {
  if (node?.type === 'NewExpression') return node.callee;
  if (node?.type === 'CallExpression' && isMember(node.callee, 'Object', 'create'))
    return prototypeSource(node.arguments[0]);
  return node?.type === 'MemberExpression' && propertyName(node) === 'prototype' ? node.object : undefined;
}

function inherit(heir: Node | undefined, base: Node | undefined, walker: Walker): void {
  if (heir?.type !== 'Identifier' || !base) return;
  const name = walker.name(heir.name);
  const parent = base.type === 'Identifier' ? walker.name(base.name) : UNKNOWN;
  walker.whenBound(() => name.op === 'symbol' && name.symbol.bases.push(parent));
}

/** `inherits(Heir, Base)` and `Object.setPrototypeOf(Heir.prototype, Base.prototype)`. */
export function noteInheritance({ callee, arguments: [heir, base] }: NodeOf<'CallExpression'>, walker: Walker): void {
  const name = callee.type === 'Identifier' ? callee.name : propertyName(callee);
  if (name === 'inherits') inherit(heir, base, walker);
  if (name === 'setPrototypeOf') inherit(prototypeSource(heir), prototypeSource(base), walker);
}

function isGlobalObject(expr: Expr): boolean {
  return expr.op === 'free' && GLOBAL_OBJECT.test(expr.name);
}

/** `this.name = …` in a class. */
function assignField(node: Assignment, target: Member, name: string, walker: Walker): Expr {
  const { owner, isStatic } = walker.frame;
  const value = walker.visit(
    walker.expect(node.right, walker.isTypeScript ? memberExpr(walker.frame.self, name) : undefined),
  );
  walker.visit(target);
  walker.whenBound(() => {
    const field = owner?.members.find((member) => member.name === name && has(member, Flag.static) === !!isStatic);
    // `this.save = this.save.bind(this)` leaves it the same method.
    const bound = value.op === 'call' && value.of.op === 'member' && value.of.name === 'bind' && value.of.of;
    if (bound && nameOf(bound) === name) return;
    if (field) {
      widen(field, value);
    } else if (!walker.isTypeScript) {
      const flags = Flag.definition | Flag.member | Flag.assigned | (isStatic ? Flag.static : 0);
      const kind = isDefinitionValue(node.right) ? 'method' : 'property';
      const declared = walker.out.inside(owner, () => walker.out.declare(name, kind, flags, target.property.start));
      declared.value = value;
      if (nameOf(value) === name) declared.forwards = value;
      walker.place(declared, node, target.property.start, node.end);
    }
  });
  return value;
}

/** `Shop.open = function () {}` and `Shop.prototype.close = function () {}`. */
function assignMethod(node: Assignment, target: Member, name: string, walker: Walker): Expr {
  const object = bare(target.object);
  const onPrototype = object.type === 'MemberExpression' && propertyName(object) === 'prototype';
  const holder = walker.visit(onPrototype ? object.object : object);
  // Patching a method of something else is a use of that method too.
  if (!onPrototype) walker.out.use(memberExpr(holder, name), target.property.start, false);

  const flags = Flag.member | Flag.assigned | (onPrototype ? 0 : Flag.static);
  const { parent } = walker.out;
  walker.out.parent = undefined;
  const symbol = walker.out.declare(name, kindFor(node.right, true), flags, target.property.start);
  walker.out.parent = parent;
  const receiver = { self: onPrototype ? unary('instance', holder) : holder };
  defineAs(symbol, { declaration: node, at: target.property.start, value: node.right }, walker, receiver);
  walker.whenBound(() => {
    const owner = holder.op === 'symbol' && !has(holder.symbol, Flag.alias) ? holder.symbol : undefined;
    if (owner) walker.out.adopt(owner, symbol);
    // With no owner here, it patches something that any file may hold.
    else symbol.flags |= Flag.patches;
    if (isGlobalObject(holder)) symbol.flags |= Flag.global;
  });
  return symbolExpr(symbol);
}
