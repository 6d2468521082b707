// Runs programs for the project's checks, always with a time limit and never with the caller's Candor settings.
import { execFile } from 'node:child_process';
import { delimiter, join } from 'node:path';

const TIMEOUT_MS = 600_000;
const QUOTED_LINES = 30;

export interface CommandOptions {
  cwd: string;
  /** Added to the inherited environment. */
  env?: Record<string, string>;
  timeoutMs?: number;
  /** For its standard input. */
  input?: string;
}

export interface Finished {
  status: number;
  stdout: string;
  stderr: string;
}

/** The caller's environment, less whatever would lead a program back to the checkout or to the user's own Candor. */
export function environment(added: Record<string, string> = {}): Record<string, string> {
  const leadsBack = /^(CANDOR_.*|PG.*|NODE_PATH|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX))$/;
  const inherited = Object.entries(process.env).flatMap(([name, value]) =>
    value === undefined || leadsBack.test(name) ? [] : [[name, value]],
  );
  // `npm run` puts the checkout's tools on the path.
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((each) => !each.endsWith(join('node_modules', '.bin')));
  return { ...Object.fromEntries(inherited), PATH: folders.join(delimiter), NO_COLOR: '1', ...added };
}

/** The end of what a program printed, which is where it says what went wrong. */
export function lastOutput({ stdout, stderr }: Omit<Finished, 'status'>): string {
  return `${stdout.trim()}\n${stderr.trim()}`.trim().split('\n').slice(-QUOTED_LINES).join('\n');
}

/** Resolves with any exit status. Rejects if there is none: the program did not start, was killed or took too long. */
export function attempt(program: string, args: string[], options: CommandOptions): Promise<Finished> {
  const { cwd, env, timeoutMs = TIMEOUT_MS } = options;
  const settings = {
    cwd,
    env: environment(env),
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
    maxBuffer: 1 << 28,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      const status = error ? error.code : 0;
      if (typeof status === 'number') return resolve({ status, stdout, stderr });
      const why = error?.killed
        ? `took more than ${timeoutMs / 1000} s`
        : `did not finish (${status ?? error?.signal})`;
      reject(new Error(`\`${[program, ...args].join(' ')}\` ${why}\n${lastOutput({ stdout, stderr })}`.trim()));
    });
    child.stdin?.end(options.input);
  });
}

/** The program's standard output. Rejects unless it exits with status 0. */
export async function run(program: string, args: string[], options: CommandOptions): Promise<string> {
  const finished = await attempt(program, args, options);
  if (finished.status === 0) return finished.stdout;
  throw new Error(
    `\`${[program, ...args].join(' ')}\` exited with status ${finished.status}\n${lastOutput(finished)}`.trim(),
  );
}
