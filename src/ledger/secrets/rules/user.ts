// The patterns of the user's settings.
import { errorMessage } from '../../../platform/errors.ts';
import { collect, matchAt, type Rule } from './rule.ts';

function compile(source: string, flags: string, what: string): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    // V8 quotes the pattern before its reason, and a pattern may spell out a secret.
    throw new Error(`${what} is not a valid regular expression: ${errorMessage(error).split(': ').at(-1)}`);
  }
}

export const describeRule = (name: string): string => `the rule "${name}"`;
export const describeIgnore = (index: number): string => `pattern ${index + 1} of secrets.ignore`;

export function userRule(name: string, source: string): Rule {
  const pattern = compile(source, 'dg', `${describeRule(name)} of secrets.rules`);
  return {
    name,
    kind: 'user',
    find: (text) =>
      collect(pattern, text, ({ index, 0: context, groups, indices }) => {
        const hasGroup = groups !== undefined && 'secret' in groups;
        const secret = hasGroup ? groups.secret : context;
        return secret ? matchAt(indices?.groups?.secret?.[0] ?? index, secret, { context }) : undefined;
      }),
  };
}

export function ignorePatterns(sources: string[]): RegExp[] {
  return sources.map((source, index) => compile(source, '', describeIgnore(index)));
}
