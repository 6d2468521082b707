// Mends the commonest damage in a half-edited file, an unclosed bracket, by trusting the indentation.
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** Tokens must cover the whole text. A string or a comment is one token. */
export interface Token {
  value: string;
  isCode: boolean;
}

export interface LineShape {
  /** False for blank lines, comments, and the inside of a template. */
  startsCode: boolean;
  brackets: { bracket: string; column: number }[];
  /** The column after the last code, before any comment. */
  codeEnd: number;
}

export function lineShapes(lines: string[], tokenize: (text: string) => Iterable<Token>): LineShape[] {
  const shapes = lines.map((): LineShape => ({ startsCode: false, brackets: [], codeEnd: 0 }));
  let row = 0;
  let column = 0;
  for (const { value, isCode } of tokenize(lines.join('\n'))) {
    const shape = shapes[row] as LineShape;
    if (isCode && shape.codeEnd === 0) shape.startsCode = true;
    if (value.length === 1 && '()[]{}'.includes(value)) shape.brackets.push({ bracket: value, column });
    const parts = value.split('\n');
    row += parts.length - 1;
    column = (parts.length > 1 ? 0 : column) + (parts.at(-1)?.length ?? 0);
    if (isCode) (shapes[row] as LineShape).codeEnd = column;
  }
  return shapes;
}

export const indentOf = (line: string): number => line.search(/\S|$/);

export function splice(line: string, column: number, remove: number, insert: string): string {
  return line.slice(0, column) + insert + line.slice(column + remove);
}

interface Open {
  closer: string;
  indent: number;
  row: number;
}

/**
 * Closes each bracket that is still open when its indented block ends, and removes stray closers. It is closed
 * at the end of that `block`, or of the `line` that opened it.
 */
export function balanceBrackets(original: string[], shapes: LineShape[], where: 'block' | 'line' = 'block'): string[] {
  const lines = [...original];
  const open: Open[] = [];
  let lastCode = 0;
  const closeWhile = (isOver: (top: Open) => boolean): void => {
    for (let top = open.at(-1); top && isOver(top); top = open.at(-1)) {
      const row = where === 'line' ? top.row : lastCode;
      const shape = shapes[row] as LineShape;
      lines[row] = splice(lines[row] as string, shape.codeEnd++, 0, top.closer);
      open.pop();
    }
  };
  shapes.forEach((shape, row) => {
    const indent = indentOf(lines[row] as string);
    const first = lines[row]?.[indent] ?? '';
    if (shape.startsCode) closeWhile((top) => top.indent > indent || (top.indent === indent && !')]}'.includes(first)));
    let added = 0;
    for (const { bracket, column } of shape.brackets) {
      const closer = CLOSERS[bracket];
      if (closer) {
        open.push({ closer, indent, row });
        continue;
      }
      const match = open.findLastIndex((each) => each.closer === bracket);
      // A brace that starts a line deeper than the one that it would close has lost its own opener.
      const isStray = match < 0 || (bracket === '}' && column === indent && indent > (open[match]?.indent ?? 0));
      const closed = isStray ? [' '] : open.splice(match).map((each) => each.closer);
      lines[row] = splice(lines[row] as string, column + added, 1, closed.reverse().join(''));
      added += closed.length - 1;
    }
    shape.codeEnd += added;
    if (shape.codeEnd > 0) lastCode = row;
  });
  closeWhile(() => true);
  return lines;
}
