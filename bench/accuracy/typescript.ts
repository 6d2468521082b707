// What each identifier refers to, according to the TypeScript compiler.
import { join, relative } from 'node:path';
import ts from 'typescript';
import { git } from '../command.ts';
import type { Checker, Findings, Place, Use } from './oracle.ts';

const COMPILER_OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
  allowImportingTsExtensions: true,
  noEmit: true,
  types: [],
};

function definesFunction(node: ts.Node): boolean {
  if (ts.isFunctionDeclaration(node)) return node.body !== undefined;
  if (ts.isMethodDeclaration(node)) return node.body !== undefined && ts.isClassDeclaration(node.parent);
  const value = ts.isVariableDeclaration(node) ? node.initializer : undefined;
  return value !== undefined && (ts.isArrowFunction(value) || ts.isFunctionExpression(value));
}

function inherits(node: ts.Node): boolean {
  return ts.isMethodDeclaration(node) && ts.isClassDeclaration(node.parent) && Boolean(node.parent.heritageClauses);
}

function callOf(name: ts.MemberName): ts.CallExpression | undefined {
  const callee = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name;
  return ts.isCallExpression(callee.parent) && callee.parent.expression === callee ? callee.parent : undefined;
}

function declarationsOf(checker: ts.TypeChecker, name: ts.MemberName): ts.Declaration[] {
  const symbol = checker.getSymbolAtLocation(name);
  const isAlias = symbol && symbol.flags & ts.SymbolFlags.Alias;
  return (isAlias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? [];
}

async function check(root: string): Promise<Findings> {
  const listed = await git(root, 'ls-files', '-z', '*.ts', '*.tsx');
  const judged = new Set(listed.split('\0').filter((path) => path && !path.endsWith('.d.ts')));
  const rootNames = [...judged].map((path) => join(root, path));
  const program = ts.createProgram(rootNames, COMPILER_OPTIONS);
  const checker = program.getTypeChecker();
  const uses: Use[] = [];

  const pathOf = (node: ts.Node): string => relative(root, node.getSourceFile().fileName);
  const isJudged = (node: ts.Node): boolean => judged.has(pathOf(node));
  const placeOf = (node: ts.Node): Place =>
    `${pathOf(node)}:${node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
  const mayDispatch = (node: ts.Node): boolean =>
    ts.isBindingElement(node) ||
    ts.isShorthandPropertyAssignment(node) ||
    ts.isPropertyAssignment(node) ||
    ((ts.isMethodSignature(node) || ts.isPropertySignature(node)) && isJudged(node));

  function record(name: ts.MemberName): void {
    const call = callOf(name);
    const declarations = declarationsOf(checker, name);
    const target = declarations.find((each) => definesFunction(each) && isJudged(each));
    const targetName = ts.getNameOfDeclaration(target);
    const id = targetName && placeOf(targetName);
    uses.push({
      place: placeOf(name),
      callPlace: call && placeOf(call),
      mention: {
        name: name.text,
        target: id,
        isOpen: declarations.length === 0 || declarations.some(mayDispatch),
        isMethod: declarations.some((each) => ts.isMethodDeclaration(each) && isJudged(each)),
        inherits: declarations.some(inherits),
      },
      definition:
        target && id
          ? { id, name: targetName.getText(), isMethod: ts.isMethodDeclaration(target), inherits: inherits(target) }
          : undefined,
    });
  }

  function visit(node: ts.Node): void {
    ts.forEachChild(node, visit);
    if (ts.isMemberName(node)) record(node);
  }

  for (const file of program.getSourceFiles()) if (isJudged(file)) visit(file);
  return { judge: `TypeScript ${ts.version}`, judged: [...judged], uses };
}

export const typescript: Checker = { sources: ['typescript.ts'], version: ts.version, check };
