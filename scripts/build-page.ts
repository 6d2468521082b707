// Builds the files of the page that `candor ui` serves.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';

const PAGE = 'src/web/page';
const STYLES = ['base', 'lists', 'timeline', 'file'];

/** Returns the files that went into its script. */
export async function buildPage(dir: string): Promise<string[]> {
  for (const name of ['page.html', 'page.svg']) copyFileSync(join(PAGE, name), join(dir, name));
  writeFileSync(
    join(dir, 'page.css'),
    STYLES.map((name) => readFileSync(join(PAGE, 'styles', `${name}.css`))).join('\n'),
  );
  const { output } = await build({
    input: join(PAGE, 'main.tsx'),
    platform: 'browser',
    tsconfig: false,
    transform: { jsx: { runtime: 'automatic', importSource: 'preact' } },
    // The page shares modules with the rest of Candor, and uses none of their parts that need Node.
    external: /^node:/,
    treeshake: { moduleSideEffects: 'no-external' },
    output: { dir, entryFileNames: 'page.js', minify: true, comments: false },
  });
  const [{ imports, moduleIds }] = output;
  if (imports.length > 0) throw new Error(`The page would import ${imports.join(', ')}.`);
  return moduleIds;
}
