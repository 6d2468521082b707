import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export interface PageServer {
  url: string;
  /** Resolves with its exit status. */
  stop(): Promise<number | null>;
}

/** Runs `candor ui`, where `command` is how Candor is started, and waits for its URL. */
export async function startPageServer(
  [program = '', ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
  flags: string[] = ['--no-open'],
): Promise<PageServer> {
  const child = spawn(program, [...args, 'ui', '--json', ...flags], {
    ...options,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exit = once(child, 'close');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exit.then(() => ['{}'])]);
  const { result, error } = JSON.parse(line);
  if (!result) throw new Error(`\`candor ui\` did not start: ${JSON.stringify(error)}`);
  const stop = async (): Promise<number | null> => {
    child.kill('SIGTERM');
    return (await exit)[0];
  };
  return { url: result.url, stop };
}
