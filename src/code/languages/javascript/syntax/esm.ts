// `import` and `export`, with TypeScript's `import =` and `export =`.
import type { Node, Span } from 'oxc-parser';
import { memberExpr, moduleExpr, symbolExpr } from '../../../facts/expressions.ts';
import { DEFAULT_EXPORT, type Expr, Flag, has, Space, WHOLE_EXPORT } from '../../../facts/facts.ts';
import { defineAs, isDefinitionValue, kindFor } from './named-values.ts';
import { bare, isImportLike, keyName } from './nodes.ts';
import { typeName } from './types.ts';
import { declareVariables } from './variables.ts';
import type { NodeOf, Visitors, Walker } from './walker.ts';

const nameIn = (node: Node): string => keyName(node, false) ?? '';

function declareAlias(id: NodeOf<'Identifier'>, value: Expr, walker: Walker): Expr {
  const alias = walker.declare(id, 'variable', Flag.alias, Space.both);
  alias.value = value;
  return symbolExpr(alias);
}

/** Exports a name of this file. It may be a value, a type, or one of each. */
function exportName(exported: string, id: NodeOf<'Identifier'>, walker: Walker): void {
  const asValue = walker.name(id.name, Space.value);
  const asType = walker.name(id.name, Space.type);
  const line = walker.out.lines.lineAt(id.start);
  walker.isModule = true;
  walker.whenBound(() => {
    const bound = [asValue, asType].flatMap((expr) => (expr.op === 'symbol' ? [expr.symbol] : []));
    for (const expr of bound.length > 0 ? [...new Set(bound)].map(symbolExpr) : [asValue]) {
      walker.export(exported, expr);
      walker.out.useOnLine(expr, line, false, Space.both);
    }
  });
}

/**
 * Exports any expression. A name or an import is passed on. Anything else is a definition, named by its own
 * name if it has one and else by the export's.
 */
export function exportValue(
  exported: string,
  { declaration, at, value }: { declaration: Span; at: number; value: Node },
  walker: Walker,
): Expr {
  const node = bare(value);
  if (node.type === 'Identifier' && node.name !== 'undefined' && walker.isTypeScript) {
    exportName(exported, node, walker);
    return walker.name(node.name);
  }
  const isDefault = exported === DEFAULT_EXPORT || exported === WHOLE_EXPORT;
  if (isImportLike(node) || node.type === 'Identifier' || (node.type === 'MemberExpression' && !node.computed)) {
    const passedOn = walker.visit(node);
    walker.export(exported, passedOn);
    return passedOn;
  }
  const id = isDefault && isDefinitionValue(node) ? (node as NodeOf<'ClassExpression'>).id : undefined;
  const name = id?.name ?? (isDefault ? DEFAULT_EXPORT : exported);
  const { parent } = walker.out;
  walker.out.parent = undefined;
  const symbol = walker.out.declare(name, kindFor(node, false), Flag.definition, id?.start ?? at);
  defineAs(symbol, { declaration, at: id?.start ?? at, value }, walker);
  walker.out.parent = parent;
  // `export default memo(Row)`: whoever uses it probably means `Row`.
  const [wrapped] = isDefault && node.type === 'CallExpression' ? node.arguments : [];
  if (wrapped?.type === 'Identifier') symbol.forwards = walker.name(wrapped.name);
  walker.export(exported, symbolExpr(symbol));
  return symbolExpr(symbol);
}

/** Walks the declaration inside an `export` and returns what it declares. */
function declared(statement: Span, declaration: Node, walker: Walker): Expr[] {
  walker.statement = { declaration, start: statement.start };
  if (declaration.type === 'VariableDeclaration') return declareVariables(declaration, walker).map(symbolExpr);
  return [walker.visit(declaration)].filter((expr) => expr.op === 'symbol');
}

export const esmVisitors: Visitors = {
  ImportDeclaration(node, walker) {
    if (walker.scope === walker.module) walker.isModule = true;
    const module = walker.importOf(node.source.value, node);
    for (const specifier of node.specifiers) {
      if (specifier.type === 'ImportNamespaceSpecifier') {
        declareAlias(specifier.local, module, walker);
        continue;
      }
      const imported = specifier.type === 'ImportSpecifier' ? specifier.imported : undefined;
      const alias = declareAlias(
        specifier.local,
        memberExpr(module, imported ? nameIn(imported) : DEFAULT_EXPORT),
        walker,
      );
      walker.out.use(alias, (imported ?? specifier).start, false, Space.both);
    }
    return undefined;
  },
  TSImportEqualsDeclaration({ id, moduleReference }, walker) {
    if (moduleReference.type !== 'TSExternalModuleReference') {
      return declareAlias(id, typeName(moduleReference, walker, Space.both), walker);
    }
    walker.isModule = true;
    const alias = declareAlias(id, walker.importOf(moduleReference.expression.value, id), walker);
    return walker.out.use(alias, id.start, false, Space.both);
  },
  ExportNamedDeclaration(node, walker) {
    // In a namespace, everything declared is a member already.
    const exports = walker.scope === walker.module;
    walker.isModule ||= exports;
    for (const expr of node.declaration ? declared(node, node.declaration, walker) : []) {
      if (!exports || expr.op !== 'symbol' || has(expr.symbol, Flag.exported)) continue;
      // Marked now, so that further overloads do not export it again.
      expr.symbol.flags |= Flag.exported;
      walker.export(expr.symbol.name, expr);
    }
    const module = node.source && walker.importOf(node.source.value, node);
    for (const { local, exported } of exports ? node.specifiers : []) {
      if (module) {
        const passedOn = memberExpr(module, nameIn(local));
        walker.export(nameIn(exported), walker.out.use(passedOn, local.start, false, Space.both));
      } else if (local.type === 'Identifier') {
        exportName(nameIn(exported), local, walker);
      }
    }
    return undefined;
  },
  ExportDefaultDeclaration(node, walker) {
    const { declaration } = node;
    if (walker.scope !== walker.module) return walker.visit(declaration);
    if (/Declaration$|^TSDeclareFunction$/.test(declaration.type)) {
      for (const expr of declared(node, declaration, walker)) walker.export(DEFAULT_EXPORT, expr);
    } else {
      exportValue(DEFAULT_EXPORT, { declaration: node, at: node.start, value: declaration }, walker);
    }
    return undefined;
  },
  ExportAllDeclaration(node, walker) {
    const module = walker.importOf(node.source.value, node);
    if (walker.scope !== walker.module) return undefined;
    walker.isModule = true;
    if (node.exported) walker.export(nameIn(node.exported), module);
    else walker.out.stars.push(moduleExpr(node.source.value));
    return undefined;
  },
  TSExportAssignment(node, walker) {
    if (walker.scope !== walker.module) return walker.visit(node.expression);
    return exportValue(WHOLE_EXPORT, { declaration: node, at: node.start, value: node.expression }, walker);
  },
  TSNamespaceExportDeclaration: () => undefined,
};
