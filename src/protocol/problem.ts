import { errorMessage, faultOfPath } from '../platform/errors.ts';
import { clip } from '../platform/text.ts';
import type { Failure } from './receipt.ts';

/** Every error code, with its meaning for the reference page. */
export const PROBLEMS = {
  'bad-usage': 'An argument is missing, unknown or of the wrong type.',
  'request-too-large': 'An argument or a request is over its size limit.',
  'no-such-root': 'The root is not a readable folder.',
  'root-refused': 'The home folder or `/` was not named explicitly, or an MCP call named a root it may not use.',
  'outside-root': 'A path leads out of the root.',
  'no-such-file': 'The path is not an indexed source file, or a file that was named cannot be read.',
  'no-such-symbol': 'No definition matches the symbol.',
  'no-such-revision': 'The root is not in a git repository, or that has no such commit.',
  'bad-pattern': 'The `grep` pattern is not a valid regular expression.',
  'stale-cursor': 'The list changed since the cursor was given out.',
  'not-an-index': 'The file named by `--db` is not a Candor index. It is left untouched.',
  'wrong-database': 'The daemon at this address serves another database, or does not say which.',
  'daemon-unavailable': 'A daemon could not be started, reached or stopped.',
  'bad-config': '`config.json` has a broken setting, and the command will not act on a default instead.',
  'no-such-entry': 'The cache has no such entry.',
  'entry-in-use': 'A process is using the cache entry.',
  'outside-cache': 'The path is not an entry of the cache, or leads out of it. It is left untouched.',
  'cache-unavailable': 'The cache cannot be written, or another cleanup does not finish.',
  'no-such-session': 'No recorded session has that id.',
  'no-such-event': 'No event has that id.',
  'no-such-source': 'No source has that id or path.',
  'no-such-finding': 'No listed secret has that id.',
  'ambiguous-id': 'Several ids start that way. They are listed.',
  'source-changed': 'A spool no longer starts with the bytes that were recorded. Nothing was taken from it.',
  'session-from-source': '`log` named a session that is read from a source.',
  excluded: '`log` was called in a folder that `ledger.exclude` keeps out of the ledger, or its text names one.',
  'not-confirmed': 'An erasure was not confirmed.',
  'erase-incomplete': 'Content is erased, but its bytes could not be cleared from the files yet.',
  'cannot-write': 'The file that was named exists already, or cannot be written.',
  'not-a-checkpoint': 'The file does not hold a checkpoint.',
  'ledger-tampered': 'A ledger, backup or bundle is not as it was recorded. The first bad event is named.',
  'ledger-diverged': 'The ledger does not extend the last checkpoint signed with its key, so it is not signed again.',
  'ledger-damaged': 'The ledger or backup cannot be read. It is left untouched.',
  'ledger-too-new': 'A later version of Candor has upgraded the ledger.',
  'ledger-unavailable': 'The ledger cannot be written, or another process holds it for too long.',
  'key-lost': "The ledger's signing key is missing or damaged.",
  'no-such-store': 'The database holds no team store, or one that its owner has yet to upgrade.',
  'no-such-machine': 'The store has no machine of that name.',
  'store-unavailable': "The team's store cannot be reached, the connection was cut, or the server is unfit.",
  'store-denied': 'The password is wrong, or the role may not do that.',
  'store-diverged': "The ledger does not extend its machine's last checkpoint in the store. Nothing was overwritten.",
  'key-not-pinned': "The ledger's key is not the one that the store has pinned for its machine.",
  'store-too-new': "A later version of Candor has upgraded the team's store.",
  'store-damaged': "The store's tables are not as Candor made them.",
  'bad-id':
    'A channel, chat, session or message id is empty, too long, or holds a control character. An empty channel or chat is `bad-usage`.',
  'revision-conflict': 'The chat is no longer at the revision that was given.',
  'no-such-project': 'No project has that name, or its folder does not exist.',
  'project-exists': 'A project of that name has another folder.',
  'bad-import': 'A state file is cut short or of the wrong shape. None of it was imported.',
  'channels-damaged': 'The channel store cannot be read. It is left untouched.',
  'channels-too-new': 'A later version of Candor has upgraded the channel store.',
  'channels-unavailable': 'The channel store cannot be written, or another process holds it for too long.',
  'bad-agent-settings': "An agent's file of settings cannot be parsed or safely edited. It is left untouched.",
  'name-taken': "An agent has a server named `candor` that is not Candor's. It is left untouched.",
  'bad-setup-journal': 'The journal of what `setup` has done cannot be read. It is left untouched.',
  'port-unavailable': 'The port that `ui` was given is in use, or may not be used.',
  'build-replaced': 'Candor was upgraded or removed under this process.',
  'tool-failed': 'A parser process or ripgrep could not be run, or ripgrep was killed.',
  internal: 'An unexpected failure. Its cause is given.',
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

/** An error may quote an argument, and a store's URL may have been given in the wrong place, or been cut short. */
const PASSWORD = /(?<=postgres(?:ql)?:\/+[^\s:/@]*:)(?:\S*(?=@)|(?!\d+\b)\S+)|(?<=[?&]password=)[^\s&]+/gi;

/** An error that a caller can act on: a stable code, the facts, and a way forward. */
export class Problem extends Error {
  readonly remedy: string;

  constructor(
    readonly code: ProblemCode,
    { cause, remedy }: { cause: string; remedy: string },
  ) {
    // guard: store-password
    super(cause.replace(PASSWORD, '…'));
    this.remedy = remedy.replace(PASSWORD, '…');
  }
}

export function buildReplaced(installed: string): Problem {
  return new Problem('build-replaced', {
    cause: `The installed build is now ${installed}, and this process will not load its code.`,
    remedy: 'Restart the program that runs Candor.',
  });
}

/** The error of one reply, to be that of another. */
export const problemOf = (failure: Failure): Problem => new Problem(failure.code as ProblemCode, failure);

/** Turns anything thrown into the error of a reply. */
export function toFailure(error: unknown): Failure {
  if (error instanceof Problem) return { code: error.code, cause: clip(error.message, 2000), remedy: error.remedy };
  // Any argument that is a path can meet this, wherever it is first looked up.
  const fault = faultOfPath(error);
  if (fault) {
    const { path = '' } = error as NodeJS.ErrnoException;
    const cause = `The path ${clip(path, 200)} ${fault}.`;
    return toFailure(new Problem('no-such-file', { cause, remedy: 'Correct the path, or its links.' }));
  }
  return {
    code: 'internal',
    cause: clip(errorMessage(error), 2000),
    remedy: 'Try again with --no-daemon. If it fails again, report this message as a bug.',
  };
}
