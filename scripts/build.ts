// Builds `dist`: bundles, grammars, type declarations, licences and the build id.
// `--no-types` skips the declarations, for tests that only run the result.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { buildIdOf, hashFiles } from './build-id.ts';
import { licencesOf } from './licences.ts';

const PARSER_ENTRY = 'src/entries/parser.ts';
const WASM = [
  'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  'node_modules/tree-sitter-python/tree-sitter-python.wasm',
];

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

async function bundle(outdir: string): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: {
      cli: 'src/entries/cli.ts',
      daemon: 'src/entries/daemon.ts',
      pruner: 'src/entries/pruner.ts',
      parser: PARSER_ENTRY,
      index: 'src/library/index.ts',
    },
    outdir,
    bundle: true,
    splitting: true,
    // Named by content, so that a running process can never load a chunk of another build.
    chunkNames: '[name]-[hash]',
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    mainFields: ['module', 'main'],
    // Only packages with native code are installed beside the bundle.
    external: Object.keys(dependencies),
    // Bundled CommonJS packages still call `require` for Node's own modules.
    banner: {
      js: "import { createRequire as createNodeRequire } from 'node:module'; const require = createNodeRequire(import.meta.url);",
    },
    // Comments would hold the paths of the inputs, which differ between checkouts.
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  return metafile;
}

/** Any change to what a parser process runs gives a new version, and so new facts. */
function extractorVersion({ inputs }: Metafile): string {
  const reached = new Set([PARSER_ENTRY]);
  for (const path of reached)
    for (const { path: next, external } of inputs[path]?.imports ?? []) if (!external) reached.add(next);
  const own = [...reached].filter((path) => path.startsWith('src/'));
  const parsers = ['oxc-parser', 'js-tokens', 'web-tree-sitter'].map((name) => `node_modules/${name}/package.json`);
  return hashFiles('.', [...own, ...parsers, ...WASM]).slice(0, 12);
}

const staged = mkdtempSync('.dist-');
try {
  const metafile = await bundle(staged);
  for (const path of WASM) copyFileSync(path, join(staged, basename(path)));
  writeFileSync(join(staged, 'LICENCES.md'), licencesOf([...Object.keys(metafile.inputs), ...WASM]));
  if (!process.argv.includes('--no-types')) {
    const tsc = ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json', '--outDir', join(staged, 'types')];
    execFileSync(process.execPath, tsc, { stdio: 'inherit' });
  }
  const id = buildIdOf(staged, version);
  writeFileSync(join(staged, 'build.json'), `${JSON.stringify({ id, extractor: extractorVersion(metafile) })}\n`);
  for (const path of [staged, join(staged, 'cli.js')]) chmodSync(path, 0o755);
  rmSync('dist', { recursive: true, force: true });
  renameSync(staged, 'dist');
  process.stderr.write(`Built ${id}\n`);
} finally {
  rmSync(staged, { recursive: true, force: true });
}
