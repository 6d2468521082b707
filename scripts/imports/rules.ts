// What each part of `src` may import. Cycles inside one folder are left to Biome's `noImportCycles`.
import type { Graph, Import } from './graph.ts';

const FEATURES = ['code', 'cache', 'daemon', 'ledger', 'channels'];
const FRONT_ENDS = ['cli', 'mcp', 'library', 'web'];
/** From the bottom. A folder imports only itself and lower layers, so folders cannot form a cycle. */
const LAYERS = [['platform'], ['protocol'], ['spool'], FEATURES, ['app'], FRONT_ENDS, ['entries']];

const SQLITE_MODULE = 'platform/sqlite.ts';
const SQLITE_DRIVER = /^(@photostructure\/sqlite|node:sqlite|better-sqlite3|sqlite3)(\/|$)/;

const CLI_ENTRY = 'entries/cli.ts';
/** What a question to a warm daemon must not wait for. */
const SLOW_TO_LOAD = {
  'a parser': /^(oxc-parser|web-tree-sitter|tree-sitter[^/]*|js-tokens|typescript)(\/|$)/,
  SQLite: SQLITE_DRIVER,
  zod: /^zod(\/|$)/,
  'the MCP SDK': /^@modelcontextprotocol\//,
};

const folderOf = (path: string): string => path.split('/', 1)[0] ?? path;
const layerOf = (folder: string): number => LAYERS.findIndex((layer) => layer.includes(folder));
const languageOf = (path: string): string | undefined => /^code\/languages\/([^/]+)\//.exec(path)?.[1];
const placeOf = ({ from, line }: Import): string => `src/${from}:${line}`;

function layering({ from, to }: Import): string | undefined {
  if (to.kind !== 'file') return undefined;
  const [own, other] = [folderOf(from), folderOf(to.path)];
  // A folder in no layer is reported once, by itself.
  if (own === other || layerOf(own) < 0 || layerOf(other) < 0) return undefined;
  // guard: import-layers
  if (layerOf(other) > layerOf(own)) return `${own} imports ${other}, which is above it`;
  if (layerOf(other) === layerOf(own)) return `${own} imports ${other}, which is in the same layer`;
  if (FRONT_ENDS.includes(own) && FEATURES.includes(other))
    return `${own} imports ${other}; a front end reaches features through app`;
  return undefined;
}

function oneDriverModule({ from, to }: Import): string | undefined {
  const isDriver = to.kind === 'package' && SQLITE_DRIVER.test(to.specifier);
  return isDriver && from !== SQLITE_MODULE ? `only ${SQLITE_MODULE} may import the SQLite driver` : undefined;
}

function separateLanguages({ from, to }: Import): string | undefined {
  const [own, other] = [languageOf(from), to.kind === 'file' && languageOf(to.path)];
  return own && other && own !== other && other !== 'common'
    ? `the language ${own} imports the language ${other}`
    : undefined;
}

function knownTarget({ to }: Import): string | undefined {
  return to.kind === 'unknown' ? `this import cannot be checked: ${to.why}` : undefined;
}

const IMPORT_RULES = [knownTarget, layering, oneDriverModule, separateLanguages];

function unknownFolders(graph: Graph): string[] {
  const imported = [...graph.values()].flat().flatMap(({ to }) => (to.kind === 'file' ? [to.path] : []));
  const folders = new Set([...graph.keys(), ...imported].map(folderOf));
  return [...folders]
    .filter((folder) => layerOf(folder) < 0)
    .map((folder) => `src/${folder}: is in no layer; give it one in scripts/imports/rules.ts`);
}

function slowStart(graph: Graph): string[] {
  if (!graph.has(CLI_ENTRY)) return [`src/${CLI_ENTRY}: is missing, so what the CLI loads cannot be checked`];
  const violations: string[] = [];
  const routes = new Map([[CLI_ENTRY, CLI_ENTRY]]);
  for (const [file, route] of routes) {
    for (const each of graph.get(file) ?? []) {
      const { to, loads } = each;
      if (loads !== 'eagerly') continue;
      if (to.kind === 'file' && !routes.has(to.path)) routes.set(to.path, `${route} > ${to.path}`);
      if (to.kind !== 'package') continue;
      const [what] = Object.entries(SLOW_TO_LOAD).find(([, pattern]) => pattern.test(to.specifier)) ?? [];
      if (what) violations.push(`${placeOf(each)}: the CLI loads ${what} at start-up, through ${route}`);
    }
  }
  return violations;
}

/** Each violation as `place: what is wrong`. */
export function violationsOf(graph: Graph): string[] {
  const ofImports = [...graph.values()]
    .flat()
    .flatMap((each) => IMPORT_RULES.flatMap((rule) => rule(each) ?? []).map((fault) => `${placeOf(each)}: ${fault}`));
  return [...unknownFolders(graph), ...ofImports, ...slowStart(graph)];
}
