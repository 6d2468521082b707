// Describes an operation's input once, for flags, tool schemas, types and checking.
// It uses no schema library, because the CLI loads it on every call.
import { clip } from '../platform/text.ts';
import { LIMITS, mebibytes } from './limits.ts';
import { Problem } from './problem.ts';

export interface Parameter {
  /**
   * A `count` is a whole number from 1 up, and a `list` any number of strings. `text` may be long and hold any
   * character; unless it is positional, the CLI reads it from standard input.
   */
  type: 'string' | 'count' | 'boolean' | 'list' | 'text';
  about: string;
  /** On the command line an argument rather than a flag. A positional `string` is required by default. */
  positional?: true;
  required?: boolean;
  /** The least that a `count` may be, if not 1. */
  from?: 0;
  /** What stands for the value in help. */
  placeholder?: string;
  choices?: readonly string[];
  /** What a flag means with no value, as does `true`. */
  bare?: string;
  /** Null is taken as empty text, instead of as left out. */
  nullable?: true;
  /** Left out of MCP tool schemas, to keep them short. Still accepted. */
  unlisted?: true;
}

export type Parameters = Record<string, Parameter>;

type ValueOf<P extends Parameter> = P extends { choices: readonly (infer Choice)[] }
  ? Choice
  : { string: string; count: number; boolean: boolean; list: string[]; text: string }[P['type']];

type Needed = { required: true } | { positional: true; type: 'string'; required?: undefined; about: string };

export type InputOf<P extends Parameters> = {
  -readonly [K in keyof P as P[K] extends Needed ? K : never]: ValueOf<P[K]>;
} & {
  -readonly [K in keyof P as P[K] extends Needed ? never : K]?: ValueOf<P[K]>;
};

export function isRequired({ required, positional, type }: Parameter): boolean {
  return Boolean(required ?? (positional && type === 'string'));
}

/** How a refusal speaks to a caller who has other names for the arguments. */
interface Wording {
  nameOf?(name: string, parameter: Parameter): string;
  remedy?: string;
}

/** Checks an input from outside. Null and undefined values count as left out. */
export function checkInput(
  parameters: Parameters,
  input: unknown,
  { nameOf = (name) => name, remedy }: Wording = {},
): Record<string, unknown> {
  const refuse = (cause: string): Problem =>
    new Problem('bad-usage', {
      cause,
      remedy: remedy ?? `The arguments are: ${Object.keys(parameters).join(', ') || 'none'}.`,
    });
  if (typeof input !== 'object' || input === null || Array.isArray(input)) throw refuse('The input is not an object.');

  const given = Object.entries(input)
    .map(([name, value]): [string, unknown] => [name, spelt(parameters[name], value)])
    .filter(([, value]) => value !== undefined && value !== null);
  for (const [name, value] of given) {
    const parameter = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
    if (!parameter) throw refuse(`There is no argument "${clip(name, 60)}".`);
    const expected = expectation(parameter, value);
    if (expected) throw refuse(`"${nameOf(name, parameter)}" must be ${expected}.`);
    checkSize(nameOf(name, parameter), parameter, value);
  }
  const checked = Object.fromEntries(given);
  for (const [name, parameter] of Object.entries(parameters)) {
    if (isRequired(parameter) && !(name in checked)) throw refuse(`"${nameOf(name, parameter)}" is required.`);
  }
  return checked;
}

function spelt(parameter: Parameter | undefined, value: unknown): unknown {
  if (value === true) return parameter?.bare ?? value;
  return value === null && parameter?.nullable ? '' : value;
}

export function textTooLarge(name: string): Problem {
  return new Problem('request-too-large', {
    cause: `"${name}" is longer than ${mebibytes(LIMITS.recordBytes)}. None of it was kept.`,
    remedy: 'Send it in parts.',
  });
}

function checkSize(name: string, { type }: Parameter, value: unknown): void {
  if (typeof value !== 'string') return;
  if (type === 'text' && Buffer.byteLength(value) > LIMITS.recordBytes) throw textTooLarge(name);
  if (type !== 'text' && value.length > LIMITS.argumentCharacters) {
    throw new Problem('request-too-large', {
      cause: `"${name}" has ${value.length} characters; the limit is ${LIMITS.argumentCharacters}.`,
      remedy: 'Pass a name, a path or a short pattern.',
    });
  }
}

/** What the value should have been, if it does not fit. */
function expectation(parameter: Parameter, value: unknown): string | undefined {
  const { type, choices, from = 1 } = parameter;
  switch (type) {
    case 'text':
      return typeof value === 'string' ? undefined : 'text';
    case 'list':
      return Array.isArray(value) && value.every((each) => !expectation({ ...parameter, type: 'string' }, each))
        ? undefined
        : 'a list of texts, none of them empty';
    case 'boolean':
      return typeof value === 'boolean' ? undefined : 'true or false';
    case 'count':
      return Number.isSafeInteger(value) && (value as number) >= from ? undefined : `a whole number from ${from} up`;
    case 'string':
      if (typeof value !== 'string') return `a string, not a ${typeof value}`;
      if (value.includes('\0')) return 'text with no NUL';
      if (isRequired(parameter) && value === '') return 'text that is not empty';
      return !choices || choices.includes(value) ? undefined : `one of ${choices.join(', ')}`;
  }
}
