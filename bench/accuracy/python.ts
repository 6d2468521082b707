// What each called name refers to, according to Pyright. Python's own parser finds the names, in names.py.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { remember } from '../../src/platform/collections.ts';
import { git, run } from '../command.ts';
import { cachedFolder } from '../folders.ts';
import { installedAt, npmInstall } from '../npm.ts';
import { scratchEnvironment } from '../tools/tool.ts';
import { type LanguageServer, withLanguageServer } from './language-server.ts';
import type { Checker, Definition, Findings, Place, Use } from './oracle.ts';

const VERSION = '1.1.403';
const SETTINGS = { pythonVersion: '3.11', pythonPlatform: 'Linux' };

interface Name {
  name: string;
  line: number;
  character: number;
  callLine: number | null;
  isAttribute: boolean;
}

interface Module {
  path: string;
  functions: (Omit<Definition, 'id'> & { line: number })[];
  names: Name[];
}

interface Location {
  uri: string;
  range: { start: { line: number; character: number } };
}

interface Declaration {
  isInTree: boolean;
  definition: Definition | undefined;
}

async function readModules(root: string): Promise<Module[]> {
  const paths = (await git(root, 'ls-files', '-z', '*.py')).split('\0').filter(Boolean);
  const script = fileURLToPath(new URL('names.py', import.meta.url));
  return JSON.parse(await run({ file: 'python3', args: ['-I', script, ...paths], cwd: root })) as Module[];
}

/** For each of the module's names, where it is declared. */
async function locate(server: LanguageServer, root: string, { path, names }: Module): Promise<Location[][]> {
  const uri = pathToFileURL(join(root, path)).href;
  const text = readFileSync(join(root, path), 'utf8');
  server.notify('textDocument/didOpen', { textDocument: { uri, languageId: 'python', version: 1, text } });
  const found = await Promise.all(
    names.map(async ({ line, character }) => {
      const params = { textDocument: { uri }, position: { line: line - 1, character } };
      return (await server.request<Location[] | null>('textDocument/definition', params)) ?? [];
    }),
  );
  return found;
}

function toUse(path: string, { name, line, callLine, isAttribute }: Name, declarations: Declaration[]): Use {
  const definition = declarations.length === 1 ? declarations[0]?.definition : undefined;
  // One of several functions, as on a union type, or an attribute that may hold any.
  const mayDispatch = declarations.some((each) => each.definition || (isAttribute && each.isInTree));
  return {
    place: `${path}:${line}`,
    callPlace: callLine === null ? undefined : `${path}:${callLine}`,
    mention: {
      name,
      target: definition?.id,
      isOpen: declarations.length === 0 || (!definition && mayDispatch),
      isMethod: definition?.isMethod ?? false,
      inherits: definition?.inherits ?? false,
    },
    definition,
  };
}

async function check(root: string): Promise<Findings> {
  const spec = `pyright@${VERSION}`;
  const pyright = installedAt(await cachedFolder(spec, (folder) => npmInstall(spec, folder)), 'pyright');
  const modules = await readModules(root);
  const judged = new Set(modules.map(({ path }) => path));
  const definitions = new Map<Place, Definition>();
  for (const { path, functions } of modules)
    for (const { line, ...traits } of functions)
      definitions.set(`${path}:${line}`, { id: `${path}:${line}`, ...traits });
  const texts = new Map<string, string[]>();
  const linesOf = (path: string): string[] =>
    remember(texts, path, () => readFileSync(join(root, path), 'utf8').split('\n'));
  const declarationAt = ({ uri, range }: Location): Declaration => {
    const path = relative(root, fileURLToPath(uri));
    const { line, character } = range.start;
    const definition = definitions.get(`${path}:${line + 1}`);
    // A function's parameters are declared on its line too.
    const isName = definition && /\bdef\s+$/.test(linesOf(path)[line]?.slice(0, character) ?? '');
    return { isInTree: judged.has(path), definition: isName ? definition : undefined };
  };

  writeFileSync(join(root, 'pyrightconfig.json'), JSON.stringify(SETTINGS));
  const args = [join(pyright, 'langserver.index.js'), '--stdio'];
  // With no Python to be found, the packages installed on this machine cannot change the findings.
  const env = { ...scratchEnvironment(), PATH: '' };
  return withLanguageServer({ file: process.execPath, args, cwd: root, env }, async (server) => {
    const workspaceFolders = [{ uri: pathToFileURL(root).href, name: 'corpus' }];
    // A client that would ask for diagnostics is sent none, which saves checking every file.
    const capabilities = { textDocument: { diagnostic: { dynamicRegistration: true } } };
    await server.request('initialize', { processId: process.pid, rootUri: null, workspaceFolders, capabilities });
    server.notify('initialized', {});
    server.notify('workspace/didChangeConfiguration', { settings: {} });
    const uses: Use[] = [];
    for (const module of modules.filter(({ names }) => names.length > 0)) {
      const found = await locate(server, root, module);
      uses.push(...module.names.map((name, at) => toUse(module.path, name, found[at]?.map(declarationAt) ?? [])));
    }
    return { judge: `Pyright ${VERSION}`, judged: [...judged], uses };
  });
}

export const python: Checker = { sources: ['python.ts', 'names.py'], version: VERSION, check };
