// The peer. It runs with a scratch home, with its reporting turned off, and with no network where that can be had.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Command } from '../command.ts';
import { cachedFolder } from '../folders.ts';
import { folderBytes } from '../measure/disk.ts';
import { installedAt, npmInstall } from '../npm.ts';
import { type Instance, scratchEnvironment, type Tool } from './tool.ts';

const PACKAGE = '@colbymchenry/codegraph';
const VERSION = '1.6.1';
const SETTINGS = {
  DO_NOT_TRACK: '1',
  CODEGRAPH_TELEMETRY: '0',
  CODEGRAPH_NO_UPDATE_CHECK: '1',
  CODEGRAPH_NO_DOWNLOAD: '1',
  CODEGRAPH_MCP_TOOLS: 'search,callers',
};

/** The flags with which `unshare` takes the network away here. The second form needs no privileges. */
function offlineFlags(): string | undefined {
  return ['-n', '-rn'].find((flags) => spawnSync('unshare', [flags, 'true']).status === 0);
}

function instanceOf(program: string, offline: string | undefined): Instance {
  const env = { ...scratchEnvironment(), ...SETTINGS };
  const command = (cwd: string, ...args: string[]): Command =>
    offline ? { file: 'unshare', args: [offline, program, ...args], cwd, env } : { file: program, args, cwd, env };
  return {
    index: (root) => command(root, 'init', '-y'),
    mcp: (root) => command(root, 'serve', '--mcp'),
    toolCall: (lookup, symbol) =>
      lookup === 'find'
        ? { name: 'codegraph_search', arguments: { query: symbol } }
        : { name: 'codegraph_callers', arguments: { symbol } },
    diskBytes: (root) => folderBytes(join(root, '.codegraph')),
  };
}

export async function installCodegraph(): Promise<Tool> {
  const spec = `${PACKAGE}@${VERSION}`;
  const prefix = await cachedFolder(spec, (folder) => npmInstall(spec, folder));
  // The main package's launcher would add a process of its own to the peer's cost.
  const program = join(installedAt(prefix, `${PACKAGE}-${process.platform}-${process.arch}`), 'bin', 'codegraph');
  const offline = offlineFlags();
  return {
    name: 'codegraph',
    version: `${spec}, ${offline ? 'with no network' : 'with the network: `unshare` is not available'}`,
    fresh: () => instanceOf(program, offline),
  };
}
