// What each name of a function refers to, according to `go/types`. The checking itself is in uses.go.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from '../command.ts';
import { unpackDebian } from '../debian.ts';
import { cachedFolder, scratchFolder } from '../folders.ts';
import { scratchEnvironment } from '../tools/tool.ts';
import type { Checker, Findings, Place, Use } from './oracle.ts';

const RELEASE = '1.19';

interface Output {
  version: string;
  judged: string[];
  typeErrors: number;
  uses: { name: string; place: Place; callPlace?: Place; target?: Place; isOpen?: true; isMethod?: true }[];
}

/** Returns its `GOROOT`. */
async function installGo(): Promise<string> {
  const prefix = await cachedFolder(`golang-${RELEASE}-go`, async (folder) => {
    for (const part of ['src', 'go']) await unpackDebian(`golang-${RELEASE}-${part}`, folder);
  });
  return join(prefix, 'usr', 'lib', `go-${RELEASE}`);
}

function toUse({ name, place, callPlace, target, ...flags }: Output['uses'][number]): Use {
  // A call on a concrete type is never dispatched to another, so nothing inherits.
  const traits = { name, isMethod: flags.isMethod ?? false, inherits: false };
  return {
    place,
    callPlace,
    mention: { ...traits, target, isOpen: flags.isOpen ?? false },
    definition: target ? { ...traits, id: target } : undefined,
  };
}

async function check(root: string): Promise<Findings> {
  const GOROOT = await installGo();
  const env = { ...scratchEnvironment(), GOROOT, GO111MODULE: 'off', GOPROXY: 'off', CGO_ENABLED: '0' };
  const args = ['run', fileURLToPath(new URL('uses.go', import.meta.url)), root];
  const output = await run({ file: join(GOROOT, 'bin', 'go'), args, cwd: scratchFolder('go'), env });
  const { version, judged, typeErrors, uses } = JSON.parse(output) as Output;
  return { judge: `go/types of ${version}, past ${typeErrors} type errors`, judged, uses: uses.map(toUse) };
}

export const go: Checker = { sources: ['go.ts', 'uses.go'], version: RELEASE, mostDefinitions: 2000, check };
