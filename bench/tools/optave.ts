// The fastest peer. Without its Rust engine it falls back to a slower one, which would flatter Candor.
import { delimiter, dirname, join } from 'node:path';
import { run } from '../command.ts';
import { cachedFolder } from '../folders.ts';
import { folderBytes } from '../measure/disk.ts';
import { installedAt, npmInstall } from '../npm.ts';
import { findNode22 } from './node22.ts';
import { confinement, type Launcher } from './peer.ts';
import type { Instance, Tool } from './tool.ts';

const PACKAGE = '@optave/codegraph';
const VERSION = '3.11.2';

function instanceOf(command: Launcher): Instance {
  return {
    index: (root) => command(root, 'build'),
    async checkIndex(root) {
      const info = await run(command(root, 'info'));
      if (!/^\s*Engine\s*: native$/m.test(info)) throw new Error(`${PACKAGE} did not use its native engine:\n${info}`);
    },
    mcp: (root) => command(root, 'mcp'),
    watch: (root) => command(root, 'watch'),
    toolCall: (lookup, symbol) =>
      lookup === 'find'
        ? { name: 'where', arguments: { target: symbol } }
        : { name: 'query', arguments: { name: symbol, depth: 1 } },
    diskBytes: (root) => folderBytes(join(root, '.codegraph')),
  };
}

/** Its SQLite binding is compiled against that Node's own headers, so nothing but packages is downloaded. */
async function install(spec: string, node: string, folder: string): Promise<void> {
  const nodeRoot = dirname(dirname(node));
  // npm leaves out an optional package, such as the engine, that does not support the Node that runs it.
  const env = { ...process.env, PATH: [dirname(node), process.env.PATH].join(delimiter) };
  await npmInstall(spec, folder, env);
  const gyp = join(installedAt(installedAt(join(nodeRoot, 'lib'), 'npm'), 'node-gyp'), 'bin', 'node-gyp.js');
  const args = [gyp, 'rebuild', '--release', `--nodedir=${nodeRoot}`];
  // Under npm, the environment holds the user's npm settings, and a `nodedir` there would override the flag.
  await run({ file: node, args, cwd: installedAt(folder, 'better-sqlite3'), env: { PATH: env.PATH } });
}

export async function installOptave(): Promise<Tool> {
  const spec = `${PACKAGE}@${VERSION}`;
  const node = await findNode22();
  const prefix = await cachedFolder(`${spec}-node-${node.version}`, (folder) => install(spec, node.file, folder));
  const program = join(installedAt(prefix, PACKAGE), 'dist', 'cli.js');
  const { about, launcher } = confinement();
  return {
    name: 'optave',
    version: `${spec}, on Node ${node.version}, ${about}`,
    fresh: () => instanceOf(launcher(node.file, [program])),
  };
}
