// The truth about "who calls this?", taken from the TypeScript compiler.
import { join, relative } from 'node:path';
import ts from 'typescript';
import { git } from '../command.ts';

/** `path:line`. */
export type Place = string;

/** A function or class method that is called at least once. */
export interface Called {
  /** The place of its name. */
  id: Place;
  name: string;
  /** It is a method of a class that extends or implements something. */
  inherits: boolean;
  /** For each call, by the place of its name, the places at which it may be reported. */
  calls: Map<Place, Place[]>;
}

/** What one identifier refers to. */
export interface Mention {
  name: string;
  target: Place | undefined;
  /** It may reach any function of its name, as through an interface or a destructured value. */
  isOpen: boolean;
  isMethod: boolean;
  inherits: boolean;
}

export interface Oracle {
  definitions: Called[];
  mentions: Map<Place, Mention[]>;
  /** The files that the compiler was asked about. */
  judged: Set<string>;
}

export const compilerVersion = ts.version;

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

export async function consultCompiler(root: string): Promise<Oracle> {
  const listed = await git(root, 'ls-files', '-z', '*.ts', '*.tsx');
  const judged = new Set(listed.split('\0').filter((path) => path && !path.endsWith('.d.ts')));
  const rootNames = [...judged].map((path) => join(root, path));
  const program = ts.createProgram(rootNames, COMPILER_OPTIONS);
  const checker = program.getTypeChecker();
  const definitions = new Map<Place, Called>();
  const mentions = new Map<Place, Mention[]>();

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
    // Tools disagree on the line of a chained call, so both its name's line and its first line count.
    const places = [...new Set([placeOf(name), placeOf(call ?? name)])];
    const mention: Mention = {
      name: name.text,
      target: id,
      isOpen: declarations.length === 0 || declarations.some(mayDispatch),
      isMethod: declarations.some((each) => ts.isMethodDeclaration(each) && isJudged(each)),
      inherits: declarations.some(inherits),
    };
    for (const place of places) mentions.set(place, [...(mentions.get(place) ?? []), mention]);
    if (!call || !target || !id) return;
    const called = definitions.get(id) ?? {
      id,
      name: targetName.getText(),
      inherits: inherits(target),
      calls: new Map(),
    };
    called.calls.set(placeOf(name), places);
    definitions.set(id, called);
  }

  function visit(node: ts.Node): void {
    ts.forEachChild(node, visit);
    if (ts.isMemberName(node)) record(node);
  }

  for (const file of program.getSourceFiles()) if (isJudged(file)) visit(file);
  return { definitions: [...definitions.values()].sort((a, b) => (a.id < b.id ? -1 : 1)), mentions, judged };
}
