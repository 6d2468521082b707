// The programs that Candor runs, each tried the way that Candor uses it.
import { parse } from 'node:path';
import { ripgrep } from '../../../code/query/ripgrep.ts';
import { errorMessage } from '../../../platform/errors.ts';
import { git } from '../../../platform/git.ts';
import { gitUserOf } from '../../../platform/git-user.ts';
import { broken, type Check, ok } from '../check.ts';

/** A folder that exists, wherever `doctor` is run. */
const TOP = parse(process.execPath).root;

export const gitProgram: Check = {
  name: 'git',
  async run() {
    try {
      return [ok((await git(TOP, gitUserOf(process.env), ['version'])).trim())];
    } catch (error) {
      return [
        broken(errorMessage(error), 'Install git, and put it on the PATH. Repositories are not recognised without it.'),
      ];
    }
  },
};

export const ripgrepProgram: Check = {
  name: 'ripgrep',
  async run() {
    let isFound = false;
    await ripgrep(TOP, { pattern: 'candor' }, { path: 'trial', text: 'candor\n' }, () => {
      isFound = true;
      return true;
    });
    return [isFound ? ok('it runs') : broken('it missed a word in a trial text', 'Install Candor again.')];
  },
};
