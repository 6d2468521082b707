// What the programs that agents write files with do to those files, and what they print.
import { changesInPatches } from '../../formats/codex/patch.ts';
import { type FileChange, resolveFrom } from '../../formats/shared/edit.ts';
import { betweenFiles, betweenFragments, ofUnifiedDiff } from '../../formats/shared/hunks.ts';
import { changesInProgram } from './inline-code.ts';
import { replacementsIn } from './substitutions.ts';

/** A value that cannot be known is undefined. */
export interface Invocation {
  args: (string | undefined)[];
  input: string | undefined;
}

export interface Effect {
  output?: string;
  /** Their paths are as the script gives them. */
  changes?: FileChange[];
  /** The program may well succeed without making them. */
  isUnsure?: boolean;
}

const isOption = (arg: string | undefined): boolean => arg !== undefined && /^-./.test(arg);
const hasOption = ({ args }: Invocation, pattern: RegExp): boolean => args.some((arg) => pattern.test(arg ?? ''));
const operandsOf = ({ args }: Invocation): Invocation['args'] => args.filter((arg) => !isOption(arg));

export function written(path: string, text: string, isAppended: boolean): FileChange {
  if (!isAppended) return { path, change: 'write', ...betweenFiles('', text) };
  return { path, change: 'update', extra: { tool: '>>' }, ...betweenFragments('', text) };
}

function tee(invocation: Invocation): Effect {
  const { input } = invocation;
  if (input === undefined) return {};
  const isAppended = hasOption(invocation, /^(-[a-z]*a|--append)/);
  const changes = operandsOf(invocation).flatMap((path) => (path ? written(path, input, isAppended) : []));
  return { output: input, changes };
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\' };
const withEscapes = (text: string): string => text.replace(/\\(.)/g, (all, letter) => ESCAPES[letter] ?? all);

function echo({ args }: Invocation): Effect {
  if (args.includes(undefined)) return {};
  const options = /^-[neE]+$/.test(args[0] ?? '') ? (args[0] as string) : '';
  const text = args.slice(options ? 1 : 0).join(' ');
  return { output: (options.includes('e') ? withEscapes(text) : text) + (options.includes('n') ? '' : '\n') };
}

/** Only formats of `%s` are followed. The format is used again for as long as there are values. */
function printf({ args }: Invocation): Effect {
  const [format, ...values] = args[0] === '--' ? args.slice(1) : args;
  if (format === undefined || args.includes(undefined) || /%/.test(format.replace(/%[s%]/g, ''))) return {};
  let [output, used] = ['', 0];
  do output += withEscapes(format).replace(/%[s%]/g, (mark) => (mark === '%%' ? '%' : (values[used++] ?? '')));
  while (used > 0 && used < values.length);
  return { output };
}

const FILE_HEADER = /^--- ([^\t\r\n]+).*\r?\n\+\+\+ ([^\t\r\n]+).*\r?\n(?=@@ )/gm;

/** `stripped` is how many leading folders the paths lose. Left out, they lose all, as with `patch`. */
function changesInDiff(diff: string, stripped: number | undefined): FileChange[] {
  const headers = [...diff.matchAll(FILE_HEADER)];
  return headers.map(({ 1: old = '', 2: now = '', index }, at): FileChange => {
    const [from, to] = [old, now].map((path) =>
      path
        .split('/')
        .slice(stripped ?? -1)
        .join('/'),
    ) as [string, string];
    const difference = ofUnifiedDiff(diff.slice(index, headers[at + 1]?.index));
    if (now === '/dev/null') return { path: from, change: 'delete', ...difference };
    return { path: to, change: old === '/dev/null' ? 'create' : 'update', ...difference };
  });
}

function strippedBy({ args }: Invocation): number | undefined {
  const count = /(?:^| )(?:-[a-zA-Z]*p|--strip=?) ?(\d+)/.exec(args.join(' '))?.[1];
  return count === undefined ? undefined : Number(count);
}

function git(invocation: Invocation): Effect {
  const { args, input } = invocation;
  const [folder, command] = args[0] === '-C' ? [args[1], args[2]] : ['.', args[0]];
  const leavesFiles = hasOption(invocation, /^(--(check|stat|numstat|summary|cached|reverse|directory.*)|-R)$/);
  if (command !== 'apply' || folder === undefined || input === undefined || leavesFiles) return {};
  const changes = changesInDiff(input, strippedBy(invocation) ?? 1);
  return { changes: changes.map((change) => ({ ...change, path: resolveFrom(folder, change.path) })) };
}

function patch(invocation: Invocation): Effect {
  const { args, input } = invocation;
  if (input === undefined || hasOption(invocation, /^(--(dry-run|reverse|directory|output)|-[a-zA-Z]*[Rdo])/))
    return {};
  const file = args.find((arg, at) => !isOption(arg) && args[at - 1] !== '-p');
  const changes = changesInDiff(input, strippedBy(invocation));
  return { changes: changes.map((change) => ({ ...change, path: file ?? change.path })) };
}

function applyPatch({ args, input }: Invocation): Effect {
  const changes = changesInPatches([args[0] ?? input ?? '']);
  return { changes: changes.map((change) => ({ ...change, extra: { tool: 'apply_patch' } })) };
}

/** `sed -i` and `perl -pi`. BSD's `sed` takes the suffix of its backup, often empty, as the argument after `-i`. */
function editInPlace(invocation: Invocation, isPerl: boolean): Effect {
  if (!hasOption(invocation, /^(-[a-zA-Z0-9]*i|--in-place)/)) return {};
  const args = invocation.args.filter((arg, at, all) => !(all[at - 1] === '-i' && /^(\.\w+)?$/.test(arg ?? '?')));
  const isScript = (at: number): boolean => /^(-[a-zA-Z0-9]*e|--expression)$/.test(args[at - 1] ?? '');
  const operands = args.filter((arg, at) => !isOption(arg) && !isScript(at));
  const given = args.filter((_, at) => isScript(at));
  const scripts = given.length > 0 ? given : [operands.shift()];
  const isExtended = isPerl || hasOption(invocation, /^(-[a-z]*[Er]|--regexp-extended)/);
  const replacements = scripts.flatMap((script) => replacementsIn(script ?? '', isExtended));
  const changeOf = (path: string): FileChange[] =>
    replacements.map(([old, now]) => ({ path, change: 'update', ...betweenFragments(old, now) }));
  return { changes: operands.flatMap((path) => (path ? changeOf(path) : [])) };
}

function interpret({ args, input }: Invocation): Effect {
  const option = args.findIndex((arg) => arg === '-c' || arg === '-e');
  return { changes: changesInProgram((option < 0 ? input : args[option + 1]) ?? ''), isUnsure: true };
}

export const PROGRAMS = new Map<string, (invocation: Invocation) => Effect>([
  ['cat', ({ args, input }) => (args.every((arg) => arg === '-') ? { output: input } : {})],
  ['tee', tee],
  ['echo', echo],
  ['printf', printf],
  ['git', git],
  ['patch', patch],
  ['apply_patch', applyPatch],
  ['applypatch', applyPatch],
  ['sed', (invocation) => editInPlace(invocation, false)],
  ['perl', (invocation) => editInPlace(invocation, true)],
  ['python', interpret],
  ['python3', interpret],
  ['node', interpret],
]);
