// The built product. The quick tests get the source in its place: see in-process.ts.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PROJECT } from './build.ts';

export const CLI = join(PROJECT, 'dist/cli.cjs');
export const { openIndex, openLedger } = await import(pathToFileURL(join(PROJECT, 'dist/index.js')).href);
