// A comment `// guard: name, other` marks the statement, member or property below it as the code of those guards.
// Rows find their code by it, so that code can move to another file or be indented anew.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync } from 'oxc-parser';
import { gitPaths } from '../support/git.ts';

const MARKER = /^ guard: (.+)$/;

export interface Marked {
  guards: string[];
  /** Relative to the checkout. */
  file: string;
  /** Offsets of the code in the file's text. */
  start: number;
  end: number;
}

/** The end of the outermost node that starts at an offset. */
function endOfNodeAt(node: unknown, offset: number): number | undefined {
  if (typeof node !== 'object' || node === null) return undefined;
  const { start = offset, end = Infinity, type } = node as { start?: number; end?: number; type?: string };
  if (offset < start || offset >= end) return undefined;
  if (type && type !== 'Program' && start === offset) return end;
  for (const child of Object.values(node)) {
    const found = endOfNodeAt(child, offset);
    if (found !== undefined) return found;
  }
  return undefined;
}

function markedIn(file: string, text: string): Marked[] {
  if (!text.includes('// guard: ')) return [];
  const { comments, program } = parseSync(file, text);
  return comments.flatMap(({ value, end: afterMarker }) => {
    const guards = MARKER.exec(value)?.[1]?.split(', ');
    if (!guards) return [];
    const start = afterMarker + text.slice(afterMarker).search(/\S/);
    return [{ guards, file, start, end: endOfNodeAt(program, start) ?? start }];
  });
}

/** Every marker of the working tree, committed or not. */
export async function readMarkers(root: string): Promise<Marked[]> {
  const files = await gitPaths(root, 'ls-files', '--cached', '--others', '--exclude-standard', '*.ts', '*.tsx', '*.js');
  return [...new Set(files)]
    .filter((file) => existsSync(join(root, file)))
    .flatMap((file) => markedIn(file, readFileSync(join(root, file), 'utf8')));
}
