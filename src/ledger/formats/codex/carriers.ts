// Finds the patch in a call. It may be the tool's input, a command's argument, a heredoc or a string in a script.
import { listOf, objectOf, stringOf } from '../shared/json.ts';
import type { Call } from './tools.ts';

export interface Carried {
  patches: string[];
  /** The folders that the call moves through, in order, before it applies them. */
  folders: string[];
  isScript: boolean;
}

const BEGIN = '*** Begin Patch';
const PATCH_COMMAND = /^apply_?patch$/;
const HEREDOC = /^\s*(?:cd\s+(?:'([^']+)'|"([^"]+)"|([^\s&'"]+))\s*&&\s*)?apply_?patch\s*<</;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v', 0: '\0', '\n': '' };

/** The value of a JavaScript string, from the text between its quotes. */
export function unescaped(literal: string): string {
  return literal.replace(
    /\\(?:u([\da-f]{4})|x([\da-f]{2})|u\{(10[\da-f]{4}|[\da-f]{1,5})\}|([\s\S]))/gi,
    (...found) => {
      const hex: string | undefined = found[1] ?? found[2] ?? found[3];
      return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (ESCAPES[found[4]] ?? found[4]);
    },
  );
}

/** The string literals that are a whole patch. One that the script computes cannot be known without running it. */
function patchesInScript(script: string): string[] {
  const patches: string[] = [];
  const opening = /(String\.raw)?(["'`])(?:\\n|\n)?\*\*\* Begin Patch/g;
  for (let found = opening.exec(script); found; found = opening.exec(script)) {
    const [, raw = '', quote] = found;
    const start = found.index + raw.length + 1;
    let end = start;
    let isComputed = false;
    for (; end < script.length && script[end] !== quote; end += script[end] === '\\' ? 2 : 1)
      isComputed ||= quote === '`' && script.startsWith('${', end);
    opening.lastIndex = end + 1;
    const patch = raw ? script.slice(start, end) : unescaped(script.slice(start, end));
    if (!isComputed && patch.trimEnd().endsWith('*** End Patch')) patches.push(patch);
  }
  return patches;
}

export function carriedBy({ tool, input }: Call): Carried | undefined {
  if (tool === 'exec' && typeof input === 'string')
    return input.includes('apply_patch') ? { patches: patchesInScript(input), folders: [], isScript: true } : undefined;

  const fields = objectOf(input);
  const command = fields.command ?? fields.cmd;
  const words = listOf(command).map(stringOf);
  const carried = (patch: string | undefined, cd?: string): Carried | undefined => {
    const folders = [stringOf(fields.workdir ?? fields.working_directory), cd].flatMap((folder) => folder || []);
    return patch?.includes(BEGIN) ? { patches: [patch], folders, isScript: false } : undefined;
  };
  if (PATCH_COMMAND.test(tool)) return carried(stringOf(input) ?? stringOf(fields.input ?? fields.patch));
  if (PATCH_COMMAND.test(words[0] ?? '')) return carried(words[1]);
  const script = stringOf(command) ?? words.at(-1);
  const heredoc = HEREDOC.exec(script ?? '');
  return heredoc ? carried(script, heredoc[1] ?? heredoc[2] ?? heredoc[3]) : undefined;
}
