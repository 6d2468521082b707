// Reads every import in `src` with TypeScript's own parser and resolver.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import ts from 'typescript';

export type Target =
  /** `path` is relative to `src`, with `/`. */
  { kind: 'file'; path: string } | { kind: 'package'; specifier: string } | { kind: 'unknown'; why: string };

export interface Import {
  from: string;
  line: number;
  to: Target;
  /** When the target is loaded: with the importer, by `import()`, or not at all because only types are used. */
  loads: 'eagerly' | 'lazily' | 'never';
}

/** The imports of each source file, by its path in `src`. */
export type Graph = Map<string, Import[]>;

const RESOLUTION = { moduleResolution: ts.ModuleResolutionKind.Bundler, allowJs: true, resolveJsonModule: true };

const pathIn = (src: string, file: string): string => relative(src, file).split(sep).join('/');

function importAt(node: ts.Node): { specifier: ts.Node | undefined; loads: Import['loads'] } | undefined {
  // Under `verbatimModuleSyntax`, `import { type A }` still loads its module. Only `import type` does not.
  const declared = (specifier: ts.Node, isTypeOnly?: boolean) =>
    ({ specifier, loads: isTypeOnly ? 'never' : 'eagerly' }) as const;
  if (ts.isImportDeclaration(node)) return declared(node.moduleSpecifier, node.importClause?.isTypeOnly);
  if (ts.isExportDeclaration(node) && node.moduleSpecifier) return declared(node.moduleSpecifier, node.isTypeOnly);
  if (ts.isImportEqualsDeclaration(node) && ts.isExternalModuleReference(node.moduleReference))
    return declared(node.moduleReference.expression, node.isTypeOnly);
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) return declared(node.argument.literal, true);
  if (!ts.isCallExpression(node)) return undefined;
  const [specifier] = node.arguments;
  if (node.expression.kind === ts.SyntaxKind.ImportKeyword) return { specifier, loads: 'lazily' };
  const isRequire = ts.isIdentifier(node.expression) && node.expression.text === 'require';
  return isRequire ? { specifier, loads: 'eagerly' } : undefined;
}

function targetOf(src: string, importer: string, specifier: ts.Node | undefined): Target {
  if (!specifier || !ts.isStringLiteralLike(specifier)) return { kind: 'unknown', why: 'its specifier is computed' };
  const { text } = specifier;
  if (!/^[./#]/.test(text)) return { kind: 'package', specifier: text };
  const { resolvedModule } = ts.resolveModuleName(text, importer, RESOLUTION, ts.sys);
  if (!resolvedModule) return { kind: 'unknown', why: `${text} is not found` };
  const path = pathIn(src, resolvedModule.resolvedFileName);
  return path.startsWith('../') ? { kind: 'unknown', why: `${text} is outside src` } : { kind: 'file', path };
}

function importsOf(src: string, file: string): Import[] {
  const source = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest);
  const imports: Import[] = [];
  const visit = (node: ts.Node): void => {
    const found = importAt(node);
    if (found) {
      const line = source.getLineAndCharacterOfPosition(node.getStart(source)).line + 1;
      imports.push({ from: pathIn(src, file), line, to: targetOf(src, file, found.specifier), loads: found.loads });
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return imports;
}

export function readGraph(src: string): Graph {
  const files = readdirSync(src, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.[cm]?[jt]sx?$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  return new Map(files.sort().map((file) => [pathIn(src, file), importsOf(src, file)]));
}
