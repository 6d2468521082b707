// Assignments widen what a variable may hold. In JavaScript they also declare fields and methods.
import type { Node } from 'oxc-parser';
import { either, memberExpr, symbolExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, Flag, has, nameOf, type SymbolFact } from '../../../facts/facts.ts';
import { defineAs, isDefinitionValue, kindFor } from './named-values.ts';
import { bare, isImportLike, propertyName } from './nodes.ts';
import { destructure } from './patterns.ts';
import type { NodeOf, Walker } from './walker.ts';

type Assignment = NodeOf<'AssignmentExpression'>;
type Member = NodeOf<'MemberExpression'>;

function widen(symbol: SymbolFact, value: Expr): void {
  const holdsValues = (symbol.kind === 'variable' || symbol.kind === 'property') && !has(symbol, Flag.alias);
  if (!holdsValues) symbol.flags |= Flag.rebound;
  else if (!has(symbol, Flag.annotated)) symbol.value = either(symbol.value, value);
}

/** Assigns to a name or a pattern. With `imported`, the value is a module or a part of one. */
export function assignTo(target: Node, value: Expr, walker: Walker, imported = false): void {
  destructure(bare(target), { value, annotated: false, picked: false }, walker, (id, binding) => {
    const name = walker.visit(id);
    walker.whenBound(() => {
      if (name.op !== 'symbol') return;
      widen(name.symbol, binding.value);
      if (imported || binding.picked) name.symbol.forwards = either(name.symbol.forwards, binding.value);
    });
  });
}

export function walkAssignment(node: Assignment, walker: Walker): Expr {
  const target = bare(node.left);
  const name = propertyName(target);
  if (target.type === 'MemberExpression' && name !== undefined) {
    const isOwnField = target.object.type === 'ThisExpression' && walker.frame.owner !== undefined;
    if (isOwnField) return assignField(node, target, name, walker);
    if (isDefinitionValue(node.right) && node.operator === '=') return assignMethod(node, target, name, walker);
  }
  const value = walker.visit(node.right);
  const replaces = node.operator === '=' || /^(\|\||&&|\?\?)=$/.test(node.operator);
  if (replaces) assignTo(target, value, walker, isImportLike(node.right));
  else walker.visit(target);
  return node.operator === '=' ? value : UNKNOWN;
}

/** `this.name = …` in a class. */
function assignField(node: Assignment, target: Member, name: string, walker: Walker): Expr {
  const { owner, isStatic } = walker.frame;
  const value = walker.visit(node.right);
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
    if (holder.op === 'free' && /^(window|globalThis|global|self)$/.test(holder.name)) symbol.flags |= Flag.global;
  });
  return symbolExpr(symbol);
}
