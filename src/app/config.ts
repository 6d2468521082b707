// config.json. A broken setting is reported by its key and leaves the others in force.

import { lstatSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { LANGUAGE_NAMES } from '../code/languages/names.ts';
import { unique } from '../platform/collections.ts';
import { errorMessage, isMissing } from '../platform/errors.ts';
import { readRegularFile } from '../platform/files.ts';
import { upwards } from '../platform/paths.ts';
import { isRecord } from '../platform/records.ts';
import { parseSize, SIZE_EXPECTED } from '../platform/sizes.ts';
import { clip, decodeText } from '../platform/text.ts';
import { LIMITS } from '../protocol/limits.ts';
import { parseJsonc, repeatedKeys } from './jsonc.ts';

// Each setting's `read` gives its value, or undefined if it is wrong. The ledger's commands read the settings in the
// caller's own process, where loading a schema library would cost a tenth of their time.

const numberWhere =
  (fits: (value: number) => boolean) =>
  (value: unknown): number | undefined =>
    typeof value === 'number' && fits(value) ? value : undefined;

const listOf =
  (read: (item: string) => string | undefined) =>
  (value: unknown): string[] | undefined => {
    const items = Array.isArray(value)
      ? value.map((item) => (typeof item === 'string' ? read(item) : undefined))
      : undefined;
    return items?.every((item) => item !== undefined) ? items : undefined;
  };

/** Node's timers hold at most about 24 days. */
const seconds = {
  read: numberWhere((value) => value > 0 && value <= 2_000_000),
  expects: 'a number of seconds above 0',
};

const flag = {
  read: (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined),
  expects: 'true or false',
};

const bytes = numberWhere((value) => Number.isSafeInteger(value) && value >= 0);

const size = {
  read: (value: unknown): number | undefined => bytes(typeof value === 'string' ? parseSize(value) : value),
  expects: `a number of bytes, or ${SIZE_EXPECTED}`,
};

function pattern(text: string): string | undefined {
  try {
    return new RegExp(text).test('') ? undefined : text;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function rules(value: unknown): Record<string, string> | undefined {
  const isSound = isRecord(value) && Object.keys(value).every((name) => /^[\w.-]{1,60}$/.test(name));
  return isSound && listOf(pattern)(Object.values(value)) ? { ...(value as Record<string, string>) } : undefined;
}

/** A relative path would mean something else to every process that reads it. A glob or a variable would match nothing. */
function place(written: string): string | undefined {
  const entry = written.trim();
  if (/[*?\0]|\{.*,.*\}|\/\$\{?\w+\}?(\/|$)|^file:/.test(entry)) return undefined;
  const expanded = entry.replace(/^~(?=\/|$)/, homedir);
  return isAbsolute(expanded) || /^[a-z]:\\/i.test(entry) || /^[^./\s][^/\s]*[.:][^/\s]*\/+\S/.test(entry)
    ? expanded
    : undefined;
}

const places = {
  read: listOf(place),
  expects:
    'a list of absolute folders, or remotes such as github.com/acme/shop, and no globs (* or ?) or variables: a folder stands for all below it',
};

/** A glob that starts with `!` would leave out everything else. */
function glob(written: string): string | undefined {
  const entry = written.trim();
  return /^(!|[./]*$)/.test(entry) || entry.length > 1000 ? undefined : entry.replace(/^~(?=\/)/, homedir);
}

/** `inc` and `*.INC` both mean `.inc`. */
function extensions(value: unknown): Record<string, string> | undefined {
  if (!isRecord(value)) return undefined;
  const pairs = Object.entries(value).map(([ending, language]): [string, string] => [
    ending.toLowerCase().replace(/^(\*?\.)?/, '.'),
    typeof language === 'string' ? language.toLowerCase() : '',
  ]);
  const isSound = pairs.every(([ending, name]) => /^(\.[^./\\*?\s]+)+$/.test(ending) && LANGUAGE_NAMES.includes(name));
  return isSound ? Object.fromEntries(pairs) : undefined;
}

/** Every setting, with its meaning for the reference page. */
export const SETTINGS = {
  'daemon.idleSeconds': { ...seconds, fallback: 1800, about: 'A daemon exits after this long without a call.' },
  'daemon.autoRecord': {
    ...flag,
    fallback: true,
    about:
      'Once `setup` has turned recording on, whether it and `candor mcp` start the recorder. Off, questions still catch up.',
  },
  'index.exclude': {
    read: listOf(glob),
    expects: 'a list of globs, such as "vendor" or "**/*.min.js", none of which starts with !',
    fallback: [],
    about: 'Globs of files and folders to leave out of every tree. It has no effect on what is recorded.',
  },
  'index.extensions': {
    read: extensions,
    expects: `an object such as {".inc": "php"}, whose languages are among ${LANGUAGE_NAMES.join(', ')}`,
    fallback: {},
    about: 'The language of files by their extension, such as `{".inc": "php"}`.',
  },
  'index.parseSeconds': { ...seconds, fallback: 20, about: 'A file that takes longer to parse becomes a gap.' },
  'index.waitSeconds': {
    ...seconds,
    fallback: 30,
    about: 'A question waits this long for analysis, then answers `behind`.',
  },
  'index.watch': {
    ...flag,
    fallback: true,
    about:
      'On Linux, whether folders in which the kernel reports no change are passed over. Off, every question sweeps.',
  },
  'cache.maxSize': {
    ...size,
    fallback: 5e9,
    about: 'The bound on the cache: bytes, or text such as `"500M"` or `"2GiB"`.',
  },
  'cache.keepDays': {
    read: numberWhere((value) => value >= 0),
    expects: 'a number of days',
    fallback: 7,
    about: 'How long content is kept after the last worktree stopped having it.',
  },
  'cache.autoPrune': {
    ...flag,
    fallback: true,
    about: 'Whether the cache is pruned in the background.',
  },
  'ledger.exclude': {
    ...places,
    fallback: [],
    about:
      'Nothing that is done in these folders, or names one, is recorded. A repository or a remote excludes all its worktrees and clones.',
  },
  'ledger.retentionDays': {
    read: (value: unknown): number | null | undefined =>
      value === null ? null : numberWhere((days) => days > 0 && days <= 1_000_000)(value),
    expects: 'a number of days above 0, or null',
    fallback: null,
    about: 'The content of older events is erased, at the next midnight UTC after this many days.',
  },
  'ledger.waitSeconds': {
    ...seconds,
    fallback: 10,
    about: 'A question records new events for this long, then answers `behind`.',
  },
  'store.url': {
    read: (value: unknown): string | null | undefined =>
      value === null || (typeof value === 'string' && /^postgres(ql)?:\/\//i.test(value)) ? value : undefined,
    expects: 'a URL that starts with postgres://, or null',
    fallback: null,
    about: "The team's store, unless `CANDOR_STORE` or the command names one.",
  },
  'store.repos': {
    ...places,
    fallback: [],
    about: 'The repositories whose content `push` sends: folders, or remotes such as `github.com/acme/shop`.',
  },
  'store.allRepos': { ...flag, fallback: false, about: 'Whether `push` sends all content, as with `--all-repos`.' },
  'store.pushSeconds': {
    read: (value: unknown): number | null | undefined => (value === null ? null : seconds.read(value)),
    expects: `${seconds.expects}, or null`,
    fallback: null,
    about: 'How often the recorder pushes what is new.',
  },
  'secrets.rules': {
    read: rules,
    expects: 'an object of one-word names and regular expressions that do not match empty text',
    fallback: {},
    about: 'Your own rules: a regular expression for each name.',
  },
  'secrets.ignore': {
    read: listOf(pattern),
    expects: 'a list of regular expressions that do not match empty text',
    fallback: [],
    about: 'Text that one of these matches is no secret, and is stored as it is.',
  },
  'secrets.allow': {
    read: listOf((id) => id),
    expects: 'a list of ids from `candor secrets`',
    fallback: [],
    about: 'Secrets that are no longer listed, such as rotated ones. They stay redacted.',
  },
  'secrets.scanSeconds': {
    ...seconds,
    fallback: 5,
    about: 'A scan that takes longer than this for each MiB of an event fails, and the event is withheld.',
  },
} as const;

type Key = keyof typeof SETTINGS;

export interface Fault {
  message: string;
  /** A query can go on with a default. Deleting by a bound that the user did not mean would be a guess. */
  stopsPruning: boolean;
  /** So would recording without an exclusion or a rule that the user meant. */
  stopsRecording: boolean;
  /** And pushing to another store, or of other repositories, than the user meant. */
  stopsPushing: boolean;
}

const STOPS_ALL = { stopsPruning: true, stopsRecording: true, stopsPushing: true };

export function describeFault({ message, stopsPruning, stopsRecording, stopsPushing }: Fault): string {
  const stopped = [
    stopsPruning && 'the cache is not pruned',
    stopsRecording ? 'nothing is recorded' : stopsPushing && 'nothing is pushed',
  ].filter(Boolean);
  return `${message}; ${stopped.length > 0 ? `defaults apply, and ${stopped.join(' and ')} until that is corrected` : 'it is ignored'}`;
}

export interface Config {
  values: { [K in Key]: Exclude<ReturnType<(typeof SETTINGS)[K]['read']>, undefined> };
  faults: Fault[];
}

/** A link to settings that have gone, such as to dotfiles on another disk, does not mean that there are none. */
function requireNoDanglingLink(path: string): void {
  for (const each of upwards(path)) {
    if (!lstatSync(each, { throwIfNoEntry: false })) continue;
    if (statSync(each, { throwIfNoEntry: false })) return;
    throw new Error(`${each === path ? 'it' : each} is a link to something that is not there`);
  }
}

function readSections(path: string): { sections: Record<string, unknown>; repeated: string[] } {
  // Most users have none, and it is read for every question: an exception would cost more than the rest.
  if (!statSync(path, { throwIfNoEntry: false })) {
    requireNoDanglingLink(path);
    return { sections: {}, repeated: [] };
  }
  const text = decodeText(readRegularFile(path, { maxBytes: LIMITS.requestBytes, followLink: true }).bytes);
  const tree = parseJsonc(text);
  if (!tree) return { sections: {}, repeated: [] };
  // By way of the tree, since `parse` takes the key `__proto__` for a prototype, and so hides all that is under it.
  const json: unknown = getNodeValue(tree);
  if (!isRecord(json)) throw new Error('it does not hold an object');
  // guard: config-repeats
  return { sections: json, repeated: repeatedKeys(tree) };
}

export function readConfig(path: string): Config {
  const values: Record<string, unknown> = Object.fromEntries(
    Object.entries(SETTINGS).map(([key, { fallback }]) => [key, fallback]),
  );
  const faults: Fault[] = [];
  try {
    const { sections, repeated } = readSections(path);
    for (const key of unique(repeated))
      faults.push({ message: `${path}: "${clip(key, 80)}" is given twice, and only one would count`, ...STOPS_ALL });
    const given = Object.entries(sections).flatMap(([section, settings]) =>
      isRecord(settings)
        ? Object.entries(settings).map(([name, value]) => [`${section}.${name}`, value] as const)
        : [[section, settings] as const],
    );
    for (const [key, value] of given) {
      const setting = Object.hasOwn(SETTINGS, key) ? SETTINGS[key as Key] : undefined;
      const data = setting?.read(value);
      if (data !== undefined) values[key] = data;
      else if (key !== '$schema') {
        const message = `${path}: "${clip(key, 80)}" ${setting ? `must be ${setting.expects}` : 'is not a setting'}`;
        // An unknown section may be a misspelling of any other.
        const stopsPruning = !/^(daemon|index|ledger|secrets|store)\./.test(key);
        // A misplaced brace puts what was meant for the ledger into another section.
        const isMisplaced = !setting && /\.(ledger|secrets|exclude)\b/i.test(key);
        const stopsRecording = isMisplaced || !/^(daemon|index|cache|store)\./.test(key);
        const stopsPushing = isMisplaced || !/^(daemon|index|cache)\./.test(key);
        faults.push({ message, stopsPruning, stopsRecording, stopsPushing });
      }
    }
  } catch (error) {
    if (!isMissing(error))
      faults.push({
        message: `${path} cannot be read: ${errorMessage(error)}`,
        ...STOPS_ALL,
      });
  }
  return { values: values as Config['values'], faults };
}
