// Calls that declare something: attributes, mixins, aliases and `require`.
import { memberExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { constant } from './constants.ts';
import { type Definee, defineeOf, selfIn } from './context.ts';
import { defineAlias, defineMethod, literalName } from './methods.ts';

function defineAttributes(how: string, node: SyntaxNode, args: SyntaxNode[], definee: Definee, walker: Walker): void {
  for (const arg of args) {
    const id = literalName(arg, walker);
    if (!id) {
      walker.visit(arg);
      continue;
    }
    if (how !== 'attr_writer')
      defineMethod(id, node, definee, walker).returns = memberExpr(selfIn(definee), `@${id.name}`);
    if (how !== 'attr_writer' && how !== 'attr_accessor') continue;
    defineMethod({ ...id, name: `${id.name}=` }, node, definee, walker);
    walker.out.assignMember(`@${id.name}`, UNKNOWN);
  }
}

/** What is included later is searched earlier, and all of it before the superclass. */
function mixIn(how: string, args: SyntaxNode[], { owner, isStatic }: Definee, walker: Walker): void {
  const modules = args.map((each) => constant(each, walker, {}, false));
  if (how === 'extend' || isStatic) return void owner.interfaces.push(...modules);
  owner.bases.unshift(...modules);
  if (how === 'prepend') owner.interfaces.push(...modules.map((each) => unary('instance', each)));
}

export function recordImport(how: string, args: SyntaxNode[], walker: Walker): void {
  const path = /^(require|require_relative|load|autoload)$/.test(how) ? args[how === 'autoload' ? 1 : 0] : undefined;
  const specifier = path?.type === 'string' ? literalName(path, walker) : undefined;
  if (!specifier) return;
  const isBare = how === 'require_relative' && !specifier.name.startsWith('.');
  walker.out.import(isBare ? `./${specifier.name}` : specifier.name, specifier.start);
}

/** Walks a call with no receiver in the body of a class. Returns whether that has dealt with its arguments. */
export function declare(how: string, node: SyntaxNode, walker: Walker): boolean {
  const definee = defineeOf(walker);
  if (!definee) return false;
  const args = child(node, 'arguments')?.children ?? [];
  const [first, second] = args.map((each) => literalName(each, walker));
  if (/^attr(_reader|_writer|_accessor)?$/.test(how)) defineAttributes(how, node, args, definee, walker);
  else if (/^(include|prepend|extend)$/.test(how)) mixIn(how, args, definee, walker);
  else if (how === 'alias_method' && first && second) defineAlias(first, second, node, walker);
  else if (how === 'define_method' && first && !second && args.length === 1)
    defineMethod(first, node, definee, walker, child(node, 'block')?.start).returns = UNKNOWN;
  else {
    if (how === 'module_function') definee.owner.interfaces.push(symbolExpr(definee.owner));
    return false;
  }
  return true;
}
