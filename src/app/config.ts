// config.json. A broken setting is reported by its key and leaves the others in force.
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod/mini';
import { errorMessage, isMissing } from '../platform/errors.ts';
import { readRegularFile } from '../platform/files.ts';
import { parseSize, SIZE_EXPECTED } from '../platform/sizes.ts';
import { clip, decodeText, Lines } from '../platform/text.ts';
import { LIMITS } from '../protocol/limits.ts';

/** Node's timers hold at most about 24 days. */
const seconds = { schema: z.number().check(z.positive(), z.lte(2_000_000)), expects: 'a number of seconds above 0' };

const size = {
  schema: z.pipe(
    z.transform((value) => (typeof value === 'string' ? parseSize(value) : value)),
    z.int().check(z.nonnegative()),
  ),
  expects: `a number of bytes, or ${SIZE_EXPECTED}`,
};

function isPattern(text: string): boolean {
  try {
    return !new RegExp(text).test('');
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

const pattern = z.string().check(z.refine(isPattern));

/** A relative path would mean something else to every process that reads it. */
const excluded = z.pipe(
  z.string().check(z.refine((entry) => isAbsolute(entry) || /^(~(\/|$)|[^./\s][^/\s]*[.:][^/\s]*\/+\S)/.test(entry))),
  z.transform((entry) => entry.replace(/^~(?=\/|$)/, homedir)),
);

/** Every setting, with its meaning for the reference page. */
export const SETTINGS = {
  'daemon.idleSeconds': { ...seconds, fallback: 1800, about: 'A daemon exits after this long without a call.' },
  'index.parseSeconds': { ...seconds, fallback: 20, about: 'A file that takes longer to parse becomes a gap.' },
  'index.waitSeconds': {
    ...seconds,
    fallback: 30,
    about: 'A question waits this long for analysis, then answers `behind`.',
  },
  'cache.maxSize': {
    ...size,
    fallback: 5e9,
    about: 'The bound on the cache: bytes, or text such as `"500M"` or `"2GiB"`.',
  },
  'cache.keepDays': {
    schema: z.number().check(z.nonnegative()),
    expects: 'a number of days',
    fallback: 7,
    about: 'How long content is kept after the last worktree stopped having it.',
  },
  'cache.autoPrune': {
    schema: z.boolean(),
    expects: 'true or false',
    fallback: true,
    about: 'Whether the cache is pruned in the background.',
  },
  'ledger.exclude': {
    schema: z.array(excluded),
    expects: 'a list of absolute folders, or remotes such as github.com/acme/shop',
    fallback: [],
    about: 'Nothing done in these folders is recorded. A repository or a remote excludes all its worktrees and clones.',
  },
  'ledger.retentionDays': {
    schema: z.nullable(z.number().check(z.positive(), z.lte(1_000_000))),
    expects: 'a number of days above 0, or null',
    fallback: null,
    about: 'The content of older events is erased, at the next midnight UTC after this many days.',
  },
  'ledger.waitSeconds': {
    ...seconds,
    fallback: 10,
    about: 'A question records new events for this long, then answers `behind`.',
  },
  'secrets.rules': {
    schema: z.record(z.string().check(z.regex(/^[\w.-]{1,60}$/)), pattern),
    expects: 'an object of one-word names and regular expressions that do not match empty text',
    fallback: {},
    about: 'Your own rules: a regular expression for each name.',
  },
  'secrets.ignore': {
    schema: z.array(pattern),
    expects: 'a list of regular expressions that do not match empty text',
    fallback: [],
    about: 'Text that one of these matches is no secret, and is stored as it is.',
  },
  'secrets.allow': {
    schema: z.array(z.string()),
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
}

export function describeFault({ message, stopsPruning, stopsRecording }: Fault): string {
  const stopped = [stopsPruning && 'the cache is not pruned', stopsRecording && 'nothing is recorded'].filter(Boolean);
  return `${message}; ${stopped.length > 0 ? `defaults apply, and ${stopped.join(' and ')} until that is corrected` : 'it is ignored'}`;
}

export interface Config {
  values: { [K in Key]: z.infer<(typeof SETTINGS)[K]['schema']> };
  faults: Fault[];
}

function isSection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function readSections(path: string): Record<string, unknown> {
  const text = decodeText(readRegularFile(path, { maxBytes: LIMITS.requestBytes, followLink: true }).bytes);
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [error] = errors;
  if (error) throw new Error(`${printParseErrorCode(error.error)} at line ${new Lines(text).lineAt(error.offset)}`);
  if (!isSection(json)) throw new Error('it does not hold an object');
  return json;
}

export function readConfig(path: string): Config {
  const values: Record<string, unknown> = Object.fromEntries(
    Object.entries(SETTINGS).map(([key, { fallback }]) => [key, fallback]),
  );
  const faults: Fault[] = [];
  try {
    const given = Object.entries(readSections(path)).flatMap(([section, settings]) =>
      isSection(settings)
        ? Object.entries(settings).map(([name, value]) => [`${section}.${name}`, value] as const)
        : [[section, settings] as const],
    );
    for (const [key, value] of given) {
      const setting = Object.hasOwn(SETTINGS, key) ? SETTINGS[key as Key] : undefined;
      const { data } = setting?.schema.safeParse(value) ?? {};
      if (data !== undefined) values[key] = data;
      else if (key !== '$schema') {
        const message = `${path}: "${clip(key, 80)}" ${setting ? `must be ${setting.expects}` : 'is not a setting'}`;
        // An unknown section may be a misspelling of any other.
        const stopsPruning = !/^(daemon|index|ledger|secrets)\./.test(key);
        faults.push({ message, stopsPruning, stopsRecording: !/^(daemon|index|cache)\./.test(key) });
      }
    }
  } catch (error) {
    if (!isMissing(error))
      faults.push({
        message: `${path} cannot be read: ${errorMessage(error)}`,
        stopsPruning: true,
        stopsRecording: true,
      });
  }
  return { values: values as Config['values'], faults };
}
