// Runs programs. Any failure is an error that holds the program's own message.
import { spawn } from 'node:child_process';
import { errorCode } from '../src/platform/errors.ts';
import { ProcessTree } from './measure/process-tree.ts';

export interface Command {
  file: string;
  args: string[];
  cwd: string;
  /** The whole environment. Default: this process's. */
  env?: Record<string, string>;
}

const MESSAGE_CHARACTERS = 2000;

/** Resolves with standard output. A given `tree` takes in the process; otherwise nothing it starts is looked for. */
export async function run({ file, args, cwd, env }: Command, tree?: ProcessTree): Promise<string> {
  const child = spawn(file, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const owner = tree ?? new ProcessTree();
  if (child.pid) owner.add(child.pid);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const ending = await new Promise<number | string | null>((resolve, reject) => {
    child.on('close', (status, signal) => resolve(signal ?? status));
    child.on('error', (error) =>
      reject(errorCode(error) === 'ENOENT' ? new Error(`The benchmark needs \`${file}\`. Install it.`) : error),
    );
  });
  if (!tree) await owner.end();
  if (ending === 0) return output.stdout;
  const message = `${output.stdout}${output.stderr}`.trim().slice(-MESSAGE_CHARACTERS);
  throw new Error(`\`${[file, ...args].join(' ')}\` ended with ${ending}:\n${message}`);
}

/** Starts a program in `tree`, whose owner ends it, and does `work`. Rejects if the program ends first. */
export function whileRunning<T>(command: Command, tree: ProcessTree, work: () => Promise<T>): Promise<T> {
  const ended = run(command, tree).then((output) => {
    throw new Error(`\`${[command.file, ...command.args].join(' ')}\` ended early:\n${output}`);
  });
  return Promise.race([ended, work()]);
}

/** Git with none of the user's settings or hooks, and no work left to the background. */
export function git(cwd: string, ...args: string[]): Promise<string> {
  const settings = ['user.name=bench', 'user.email=bench@example.invalid', 'gc.auto=0', 'maintenance.auto=false'];
  return run({
    file: 'git',
    args: [...settings.flatMap((setting) => ['-c', setting]), ...args],
    cwd,
    env: { PATH: process.env.PATH ?? '', GIT_CONFIG_NOSYSTEM: '1' },
  });
}
