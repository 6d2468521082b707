import { spawnSync } from 'node:child_process';

function table() {
  const { stdout } = spawnSync('ps', ['-axww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
  const rows = [...stdout.matchAll(/^ *(\d+) +(\d+) +(\S+) +(.*)$/gm)];
  // A process that has exited stays listed until its parent, or init, collects it.
  return rows
    .filter((row) => !row[3].startsWith('Z'))
    .map((row) => ({ pid: Number(row[1]), parent: Number(row[2]), args: row[4] }));
}

export const isRunning = (pid) => table().some((row) => row.pid === pid);

export const childrenOf = (pid) => table().flatMap((row) => (row.parent === pid ? [row.pid] : []));

function programsOf(program, { path }) {
  return table().flatMap(({ pid, args }) => (program.test(args) && args.includes(path) ? [pid] : []));
}

/** The daemons that serve a sandbox's home. */
export const daemonsOf = (sandbox) => programsOf(/daemon\.js/, sandbox);

export const prunersOf = (sandbox) => programsOf(/pruner\.js/, sandbox);

export const candorProcessesOf = (sandbox) => programsOf(/(daemon|pruner)\.js/, sandbox);
