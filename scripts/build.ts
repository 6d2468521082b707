// Builds `dist`: bundles, the page, grammars, type declarations, licences and the build id.
// `--no-types` skips the declarations, for tests that only run the result.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { build } from 'rolldown';
import { buildIdOf, hashFiles } from './build-id.ts';
import { hashInputs } from './build-inputs.ts';
import { buildPage } from './build-page.ts';
import { WASM } from './grammars.ts';
import { licencesOf } from './licences.ts';

/** The entry files of each program. The library's two share their classes, so they are one. */
const PROGRAMS = {
  cli: { cli: 'src/entries/cli.ts' },
  daemon: { daemon: 'src/entries/daemon.ts' },
  pruner: { pruner: 'src/entries/pruner.ts' },
  parser: { parser: 'src/entries/parser.ts' },
  library: { index: 'src/library/index.ts', channels: 'src/library/channels.ts' },
};

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/**
 * Each program is bundled by itself, because sharing code would cut it into many small files, and each file that Node
 * loads costs start-up time. Returns the files that went in.
 */
async function bundle(name: keyof typeof PROGRAMS, dir: string): Promise<string[]> {
  // Node starts CommonJS about 15 ms sooner, which only the command line is short enough to feel.
  const [format, extension] = name === 'cli' ? (['cjs', 'cjs'] as const) : (['esm', 'js'] as const);
  const { output } = await build({
    input: PROGRAMS[name],
    platform: 'node',
    checks: { eval: false },
    transform: { target: 'node20.19' },
    resolve: { mainFields: ['module', 'main'] },
    // Only packages with native code are installed beside the bundle. `pg` has an optional one, which is never loaded.
    external: (id) =>
      [...Object.keys(dependencies), 'pg-native'].some((each) => id === each || id.startsWith(`${each}/`)),
    preserveEntrySignatures: 'allow-extension',
    output: {
      dir,
      format,
      strict: format === 'cjs',
      entryFileNames: `[name].${extension}`,
      // Named by content, so that a running process can never load a chunk of another build.
      chunkFileNames: `${name}-[name]-[hash].${extension}`,
      // Comments would hold the paths of the inputs, which differ between checkouts.
      minify: { compress: false, mangle: false, codegen: { removeWhitespace: true } },
      comments: false,
    },
  });
  const inputs = output.flatMap((chunk) => (chunk.type === 'chunk' ? chunk.moduleIds : []));
  return inputs.map((path) => relative('.', path).split(sep).join('/'));
}

/** Any change to what a parser process runs gives a new version, and so new facts. */
function extractorVersion(parserInputs: string[]): string {
  const own = parserInputs.filter((path) => path.startsWith('src/'));
  const parsers = ['oxc-parser', 'js-tokens', 'web-tree-sitter'].map((name) => `node_modules/${name}/package.json`);
  return hashFiles('.', [...own, ...parsers, ...WASM]).slice(0, 12);
}

// Taken first, so that an edit made during the build leaves it out of date.
const inputsHash = hashInputs('.');
const staged = mkdtempSync('.dist-');
try {
  const names = Object.keys(PROGRAMS) as (keyof typeof PROGRAMS)[];
  const inputs = await Promise.all(names.map((name) => bundle(name, staged)));
  for (const path of WASM) copyFileSync(path, join(staged, basename(path)));
  writeFileSync(join(staged, 'LICENCES.md'), licencesOf([...inputs.flat(), ...(await buildPage(staged)), ...WASM]));
  if (!process.argv.includes('--no-types')) {
    const tsc = ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json', '--outDir', join(staged, 'types')];
    execFileSync(process.execPath, tsc, { stdio: 'inherit' });
  }
  const id = buildIdOf(staged, version);
  const extractor = extractorVersion(inputs[names.indexOf('parser')] ?? []);
  writeFileSync(join(staged, 'build.json'), `${JSON.stringify({ id, extractor, inputs: inputsHash })}\n`);
  for (const path of [staged, join(staged, 'cli.cjs')]) chmodSync(path, 0o755);
  rmSync('dist', { recursive: true, force: true });
  renameSync(staged, 'dist');
  process.stderr.write(`Built ${id}\n`);
} finally {
  rmSync(staged, { recursive: true, force: true });
}
