// The values of a shell script's words and heredocs, as far as they can be known without running it.
import type { HereDoc, Word, WordPart } from 'unbash';

/** The variables that the script itself has set to a known value. */
export type Variables = ReadonlyMap<string, string>;

function valueOfPart(part: WordPart, variables: Variables): string | undefined {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    // A pattern that matches nothing stands for itself, as in `app/[id]/page.tsx`.
    case 'Glob':
      return part.kind === 'bracket' ? part.value : undefined;
    case 'DoubleQuoted':
      return valueOfParts(part.parts, variables);
    case 'SimpleExpansion':
      return variables.get(part.text.slice(1));
    case 'ParameterExpansion':
      return variables.get(part.text.slice(2, -1));
    default:
      return undefined;
  }
}

function valueOfParts(parts: readonly WordPart[], variables: Variables): string | undefined {
  const values = parts.map((part) => valueOfPart(part, variables));
  return values.includes(undefined) ? undefined : values.join('');
}

/** Undefined if the value depends on the machine, or on what a command prints. */
export function valueOfWord({ text, value, parts }: Word, variables: Variables): string | undefined {
  if (!text.startsWith('~')) return parts ? valueOfParts(parts, variables) : value;
  const home = variables.get('HOME');
  return home !== undefined && !parts && /^~(\/|$)/.test(text) ? home + value.slice(1) : undefined;
}

/** An expansion of unknown value is left as it is written, so its line matches no line of the file. */
export function textOfHeredoc({ operator, delimiter, body }: HereDoc, variables: Variables): string {
  const text = delimiter?.quoted
    ? body.text
    : (body.parts?.map((part) => valueOfPart(part, variables) ?? part.text).join('') ??
      body.text.replace(/\\(?:\n|([$`\\]))/g, '$1'));
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}
