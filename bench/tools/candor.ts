// Candor as a user gets it: packed, and installed outside the checkout.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { CallToolResult } from '@modelcontextprotocol/client';
import manifest from '../../package.json' with { type: 'json' };
import type * as ChannelLibrary from '../../src/library/channels.ts';
import type * as Library from '../../src/library/index.ts';
import { type Command, run } from '../command.ts';
import { scratchFolder } from '../folders.ts';
import { folderBytes } from '../measure/disk.ts';
import type { ProcessTree } from '../measure/process-tree.ts';
import { installedAt, npmInstall, npmPack } from '../npm.ts';
import { progress } from '../report.ts';
import { type Instance, type Lookup, scratchEnvironment, type Tool } from './tool.ts';

export interface Candor extends Tool {
  fresh(): CandorInstance;
}

export async function installCandor(): Promise<Candor> {
  progress('Packing and installing Candor');
  const project = fileURLToPath(new URL('../..', import.meta.url));
  const prefix = scratchFolder('install');
  await npmInstall(await npmPack(project, scratchFolder('pack')), prefix);
  const installed = installedAt(prefix, manifest.name);
  const { id } = JSON.parse(readFileSync(join(installed, 'dist', 'build.json'), 'utf8')) as { id: string };
  return { name: 'Candor', version: id, fresh: () => new CandorInstance(installed) };
}

/** An answer made in process, or from a partial index, would be a measurement of something else. */
function daemonOf(receipt: Library.Receipt | undefined): number {
  if (receipt?.daemon.state === 'matched' && receipt.freshness?.state === 'current') return receipt.daemon.pid;
  throw new Error(`Expected a current answer from a daemon of this build: ${JSON.stringify(receipt)}`);
}

/** One `CANDOR_HOME`. Any number of roots may share it. */
export class CandorInstance implements Instance {
  readonly home = scratchFolder('candor');
  readonly env = { ...scratchEnvironment(), CANDOR_HOME: this.home };

  constructor(private readonly installed: string) {}

  cli(root: string, ...args: string[]): Command {
    const program = join(this.installed, manifest.bin.candor);
    return { file: process.execPath, args: [program, ...args], cwd: root, env: this.env };
  }

  /** Asks through the CLI and a daemon. The daemon joins `tree`, to be measured and ended with it. */
  async ask<Result>(tree: ProcessTree, root: string, ...args: string[]): Promise<Library.Answer<Result>> {
    const answer: Library.Answer<Result> = JSON.parse(await run(this.cli(root, ...args, '--json'), tree));
    tree.add(daemonOf(answer.receipt));
    return answer;
  }

  async openIndex(root: string): Promise<Library.Index> {
    const entry = pathToFileURL(join(this.installed, manifest.exports['.'].default));
    const library: typeof Library = await import(entry.href);
    return library.openIndex({ root, home: this.home, watch: true });
  }

  async openChannels(): Promise<ChannelLibrary.Channels> {
    const entry = pathToFileURL(join(this.installed, manifest.exports['./channels'].default));
    const library: typeof ChannelLibrary = await import(entry.href);
    return library.openChannels({ home: this.home });
  }

  index(root: string): Command {
    return this.cli(root, 'index', '--no-daemon');
  }

  mcp(root: string): Command {
    return this.cli(root, 'mcp');
  }

  toolCall(lookup: Lookup, symbol: string): ReturnType<Instance['toolCall']> {
    return { name: lookup, arguments: lookup === 'find' ? { name: symbol } : { symbol } };
  }

  accept(result: CallToolResult): number {
    return daemonOf(result._meta?.['candor/receipt'] as Library.Receipt | undefined);
  }

  diskBytes(): number {
    return folderBytes(this.home);
  }
}
