// What a Python or JavaScript program in a command seems to write. Only its strings are read, so this is never sure.
import { unescaped } from '../../formats/codex/carriers.ts';
import type { FileChange } from '../../formats/shared/edit.ts';
import { betweenFragments } from '../../formats/shared/hunks.ts';

/** A comment, a string with its prefix and quotes, a name, or any other character. */
const TOKEN =
  /#.*|(?<prefix>[rbf]{0,2})(?<quote>"""|'''|["'`])(?<body>(?:\\[\s\S]|(?!\k<quote>)[^\\])*)\k<quote>|\w+|\S/g;
const PATH = /^[^\s*?"'<>|(){}]*(?:\.\w+|file)$/;
const WRITERS = new Set<unknown>(['write', 'write_text', 'writelines', 'writeFile', 'writeFileSync', 'appendFileSync']);
const REPLACERS = new Set<unknown>(['replace', 'replaceAll']);
/** Each text is tried in each file. */
const MOST_PATHS = 20;

/** Replacements and texts for each file that the program names, since its text does not say which gets which. */
export function changesInProgram(source: string): FileChange[] {
  const tokens = [...source.matchAll(TOKEN)].map(({ 0: text, groups: { prefix, body } = {} }) => ({
    text,
    string: body === undefined || prefix?.includes('r') ? body : unescaped(body),
  }));
  if (!tokens.some(({ text }) => WRITERS.has(text))) return [];

  const variables = new Map<string, string>();
  const stringAt = (at: number): string | undefined => tokens[at]?.string ?? variables.get(tokens[at]?.text ?? '');
  const [paths, replaced] = [new Set<string>(), new Set<string>()];
  const replacements: [old: string, now: string][] = [];
  for (const [at, { text, string }] of tokens.entries()) {
    if (string !== undefined && PATH.test(string)) paths.add(string);
    if (string !== undefined && tokens[at - 1]?.text === '=') variables.set(tokens[at - 2]?.text ?? '', string);
    const [old, now] = REPLACERS.has(text) && tokens[at + 3]?.text === ',' ? [stringAt(at + 2), stringAt(at + 4)] : [];
    if (old === undefined || now === undefined) continue;
    replacements.push([old, now]);
    replaced.add(old).add(now);
  }
  // Any other string of several lines may be spliced in or written out.
  for (const { string } of tokens)
    if (string?.trim().includes('\n') && !replaced.has(string)) replacements.push(['', string]);
  const differences = replacements.map(([old, now]) => betweenFragments(old, now));
  return [...paths]
    .slice(0, MOST_PATHS)
    .flatMap((path) => differences.map((difference): FileChange => ({ path, change: 'update', ...difference })));
}
