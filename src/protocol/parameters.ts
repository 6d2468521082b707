// Describes an operation's input once, for flags, tool schemas, types and checking.
// It uses no schema library, because the CLI loads it on every call.
import { clip } from '../platform/text.ts';
import { LIMITS } from './limits.ts';
import { Problem } from './problem.ts';

export interface Parameter {
  /** A `count` is a whole number from 1 up. */
  type: 'string' | 'count' | 'boolean';
  about: string;
  /** Required, and on the command line an argument rather than a flag. */
  positional?: true;
  /** What stands for the value in help. */
  placeholder?: string;
  choices?: readonly string[];
  /** Left out of MCP tool schemas, to keep them short. Still accepted. */
  unlisted?: true;
}

export type Parameters = Record<string, Parameter>;

type ValueOf<P extends Parameter> = P extends { choices: readonly (infer Choice)[] }
  ? Choice
  : { string: string; count: number; boolean: boolean }[P['type']];

export type InputOf<P extends Parameters> = {
  -readonly [K in keyof P as P[K] extends { positional: true } ? K : never]: ValueOf<P[K]>;
} & {
  -readonly [K in keyof P as P[K] extends { positional: true } ? never : K]?: ValueOf<P[K]>;
};

/** Checks an input from outside. Null and undefined values count as left out. */
export function checkInput(parameters: Parameters, input: unknown): Record<string, unknown> {
  const refuse = (cause: string): Problem =>
    new Problem('bad-usage', { cause, remedy: `The arguments are: ${Object.keys(parameters).join(', ') || 'none'}.` });
  if (typeof input !== 'object' || input === null || Array.isArray(input)) throw refuse('The input is not an object.');

  const given = Object.entries(input).filter(([, value]) => value !== undefined && value !== null);
  for (const [name, value] of given) {
    const parameter = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
    if (!parameter) throw refuse(`There is no argument "${clip(name, 60)}".`);
    const expected = expectation(parameter, value);
    if (expected) throw refuse(`"${name}" must be ${expected}.`);
    if (typeof value === 'string' && value.length > LIMITS.argumentCharacters) {
      throw new Problem('request-too-large', {
        cause: `"${name}" has ${value.length} characters; the limit is ${LIMITS.argumentCharacters}.`,
        remedy: 'Pass a name, a path or a short pattern.',
      });
    }
  }
  const checked = Object.fromEntries(given);
  for (const [name, { positional }] of Object.entries(parameters)) {
    if (positional && !(name in checked)) throw refuse(`"${name}" is required.`);
  }
  return checked;
}

/** What the value should have been, if it does not fit. */
function expectation({ type, choices, positional }: Parameter, value: unknown): string | undefined {
  switch (type) {
    case 'boolean':
      return typeof value === 'boolean' ? undefined : 'true or false';
    case 'count':
      return Number.isSafeInteger(value) && (value as number) > 0 ? undefined : 'a whole number from 1 up';
    case 'string':
      if (typeof value !== 'string' || value.includes('\0')) return 'text with no NUL';
      if (positional && value === '') return 'text that is not empty';
      return !choices || choices.includes(value) ? undefined : `one of ${choices.join(', ')}`;
  }
}
