import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { errorMessage } from './errors.ts';

interface BuildInfo {
  /** The version plus a hash of the built code. */
  id: string;
  /** A hash of the code that turns bytes into facts. Stored facts are valid under this value only. */
  extractor: string;
}

// Every bundle and chunk lies directly in `dist`.
const dist = dirname(fileURLToPath(import.meta.url));

export function distFile(name: string): string {
  return join(dist, name);
}

function readBuild(): BuildInfo {
  return JSON.parse(readFileSync(distFile('build.json'), 'utf8'));
}

/** The build that this process started with. */
export const build: BuildInfo = readBuild();

/** Describes what is installed now, if that is no longer the build of this process. */
export function replacingBuild(): string | undefined {
  try {
    const { id } = readBuild();
    return id === build.id ? undefined : id;
  } catch (error) {
    return `unreadable (${errorMessage(error)})`;
  }
}
