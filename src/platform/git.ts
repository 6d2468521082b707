// The only place that runs git. No program named by a repository's config is ever started.
import { execFile } from 'node:child_process';
import { errorCode } from './errors.ts';
import { type GitUser, gitUserOf, USER_VARIABLES } from './git-user.ts';

const TIMEOUT_MS = 20_000;

// Callers use only plumbing that reads refs, objects, config and the index. Of the programs that config can name,
// that can reach the file monitor, a hook, and the transport of a partial clone.
// guard: git-programs
const INERT = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'protocol.allow=never'].flatMap((setting) => [
  '-c',
  setting,
]);

function environment(user: GitUser): NodeJS.ProcessEnv {
  // Inside a git hook, GIT_DIR and its like would point git at another checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith('GIT_') && !USER_VARIABLES.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    ...gitUserOf(user),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
    LC_ALL: 'C',
  };
}

/** Git's output. Status 1 with no message is how git says "there is none", and gives `''`. */
export async function git(folder: string, user: GitUser, args: string[]): Promise<string> {
  return (await gitBytes(folder, user, args)).toString();
}

export function gitBytes(folder: string, user: GitUser, args: string[]): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { env: environment(user), maxBuffer: 1 << 30, timeout: TIMEOUT_MS, encoding: 'buffer' } as const;
    execFile('git', ['-C', folder, ...INERT, ...args], options, (error, stdout, errors) => {
      const stderr = errors.toString();
      if (!error || (error.code === 1 && stderr === '')) resolve(stdout);
      else if (errorCode(error) === 'ENOENT') reject(new Error('git is not installed'));
      else reject(new Error(`git ${args[0]} failed: ${stderr.split('\n', 1)[0] || error.signal || error.message}`));
    });
  });
}
