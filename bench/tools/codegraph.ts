// The most accurate peer. Its MCP server watches the tree by itself.
import { join } from 'node:path';
import { cachedFolder } from '../folders.ts';
import { folderBytes } from '../measure/disk.ts';
import { installedAt, npmInstall } from '../npm.ts';
import { confinement, type Launcher } from './peer.ts';
import type { Instance, Tool } from './tool.ts';

const PACKAGE = '@colbymchenry/codegraph';
const VERSION = '1.6.1';

function instanceOf(command: Launcher): Instance {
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
  const { about, launcher } = confinement();
  return {
    name: 'codegraph',
    version: `${spec}, ${about}`,
    fresh: () => instanceOf(launcher(program, [], { CODEGRAPH_MCP_TOOLS: 'search,callers' })),
  };
}
