// Packs and installs the working tree. It is built on a copy, so the checkout's `dist` is neither used nor changed.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../../src/platform/errors.ts';
import { run } from '../support/command.ts';
import { copyWorkingTree } from '../support/working-copy.ts';
import type { Supplies } from './gate.ts';
import { installInto } from './package.ts';

/** Does the work once, when first asked, and after the step that it builds on. A failure names the step. */
function step<Input>(
  name: string,
  input: () => Promise<Input>,
  work: (input: Input) => Promise<string>,
): () => Promise<string> {
  let result: Promise<string> | undefined;
  const fail = (error: unknown): never => {
    throw new Error(`${name} failed.\n${errorMessage(error)}`, { cause: error });
  };
  return () => {
    result ??= input().then((value) => work(value).catch(fail));
    return result;
  };
}

async function pack(source: string, destination: string): Promise<string> {
  mkdirSync(destination);
  await run('npm', ['pack', '--pack-destination', destination], { cwd: source });
  const [tarball] = readdirSync(destination);
  if (!tarball) throw new Error('npm wrote no tarball');
  return join(destination, tarball);
}

export function suppliesOf(checkout: string, folder: string): Supplies {
  const source = step(
    'Copying the working tree',
    async () => join(folder, 'source'),
    async (copy) => {
      await copyWorkingTree(checkout, copy);
      return copy;
    },
  );
  const tarball = step('Packing', source, (copy) => pack(copy, join(folder, 'packed')));
  // With no scripts, to show that neither Candor nor a dependency needs one.
  const installed = step('Installing the tarball', tarball, (file) =>
    installInto(join(folder, 'project'), file, '--ignore-scripts'),
  );
  return { source, installed };
}
