// Makes a half-edited file parse. The parser returns nothing for a file with one fatal error, so each broken
// top-level statement is mended on its own: brackets are closed where the indentation says that they end,
// and lines that still fail are emptied. Every line keeps its number.
import jsTokens from 'js-tokens';
import { Lines } from '../../../platform/text.ts';
import { balanceBrackets, indentOf, type LineShape, lineShapes, splice, type Token } from '../brackets.ts';
import { parse } from './parse.ts';

const ROUNDS = 12;
/** A line in the first column that continues a statement rather than starting one. */
const CONTINUES = /^([^\w$@/]|(else|catch|finally|from|extends|implements)\b)/;
const DECLARATION =
  /^(export\s+(?:default\s+)?)?(?:declare\s+|abstract\s+|async\s+)*(function|class|interface|enum|type|const|let|var)[\s*]+([\p{ID_Continue}$]+)/u;
/** What a declaration needs after its name, when all else is lost. */
const STUBS: Record<string, string> = { function: '() {}', class: ' {}', interface: ' {}', enum: ' {}' };

function* tokensOf(text: string): Generator<Token> {
  for (const { type, value } of jsTokens(text)) {
    const isBlank = /Comment$|WhiteSpace|LineTerminator/.test(type);
    yield { value, isCode: !isBlank };
  }
}

const shapesOf = (lines: string[]): LineShape[] => lineShapes(lines, tokensOf);
const balanced = (lines: string[]): string[] => balanceBrackets(lines, shapesOf(lines));

/** Ways to mend the statement around one line, the least destructive first. */
function* mendings(lines: string[], row: number): Generator<string[]> {
  const shapes = shapesOf(lines);
  const previous = shapes.findLastIndex((shape, at) => at < row && shape.codeEnd > 0);
  const rows = previous < 0 ? [row] : [previous, row];
  yield balanced(lines);
  for (const at of rows) {
    const line = lines[at] as string;
    const end = shapes[at]?.codeEnd ?? line.length;
    for (const ending of [' _', ' {', ') {', '() {', '"', "'", '`']) {
      yield balanced(lines.with(at, splice(line, end, 0, ending)));
    }
    // A header that lacks the end of its parameters.
    if (line[end - 1] === '{') yield balanced(lines.with(at, splice(line, end - 1, 0, ')')));
  }
  for (const at of rows.toReversed()) {
    yield lines.with(at, '');
    yield balanced(lines.with(at, ''));
    // In place of a header: a method in a class or an object, a block elsewhere.
    for (const header of ['_() {', '{'])
      yield balanced(lines.with(at, ' '.repeat(indentOf(lines[at] as string)) + header));
  }
  yield* withoutBlocksAround(lines, row);
}

/** Empties the statement that a line belongs to, then each statement around that, short of the outermost. */
function* withoutBlocksAround(lines: string[], row: number): Generator<string[]> {
  const isInside = (line: string, indent: number): boolean =>
    line.trim() === '' || indentOf(line) > indent || (/^\s+[)\]}]/.test(line) && indentOf(line) === indent);
  for (let indent = indentOf(lines[row] as string); indent > 0; indent--) {
    const from = lines.findLastIndex((line, at) => at <= row && !isInside(line, indent));
    const to = lines.findIndex((line, at) => at > row && !isInside(line, indent));
    const isOwn = indentOf(lines[from] ?? '') === indent;
    if (isOwn) yield balanced(lines.map((line, at) => (at >= from && (to < 0 || at < to) ? '' : line)));
  }
}

/** The row of the first error, or infinity if the lines parse. */
function errorRow(lines: string[], dialect: string): number {
  const text = lines.join('\n');
  const { program, errorAt } = parse(text, dialect);
  return program ? Number.POSITIVE_INFINITY : new Lines(text).lineAt(errorAt) - 1;
}

function mendStatement(original: string[], dialect: string): string[] {
  let lines = original;
  let row = errorRow(lines, dialect);
  for (let round = 0; round < ROUNDS && Number.isFinite(row); round++) {
    const before = row;
    for (const candidate of mendings(lines, before)) {
      const reached = errorRow(candidate, dialect);
      if (reached > row) [lines, row] = [candidate, reached];
      if (!Number.isFinite(row)) break;
    }
    if (row === before) break;
  }
  return Number.isFinite(row) || lostItsName(original, lines) ? stub(original, dialect) : lines;
}

function lostItsName(original: string[], mended: string[]): boolean {
  return original.some((line, row) => DECLARATION.test(line) && !DECLARATION.test(mended[row] as string));
}

/** Keeps only the name that a statement declares. */
function stub(lines: string[], dialect: string): string[] {
  const stubs = lines.map((line) => {
    const [head, , keyword = ''] = DECLARATION.exec(line) ?? [];
    return head ? `${head}${STUBS[keyword] ?? ' = _'};` : '';
  });
  return Number.isFinite(errorRow(stubs, dialect)) ? lines.map(() => '') : stubs;
}

function splitStatements(lines: string[], startsCode: (row: number) => boolean): string[][] {
  const statements: string[][] = [[]];
  let decorated = false;
  lines.forEach((line, row) => {
    const starts = line !== '' && startsCode(row) && !CONTINUES.test(line);
    if (starts && !decorated) statements.push([]);
    if (starts) decorated = line.startsWith('@');
    statements.at(-1)?.push(line);
  });
  return statements.filter((statement) => statement.length > 0);
}

/** Text with the same lines as `text`, in which every top-level statement parses. */
export function repair(text: string, dialect: string): string {
  const lines = text.split('\n');
  const shapes = shapesOf(lines);
  return splitStatements(lines, (row) => shapes[row]?.startsCode === true)
    .flatMap((statement) => {
      if (!Number.isFinite(errorRow(statement, dialect))) return statement;
      // An unclosed template or comment swallows the statements after it; the first column finds them again.
      const parts = splitStatements(statement, (row) =>
        /^(export|import|function|class|const)\b/.test(statement[row] ?? ''),
      );
      return parts.flatMap((part) => mendStatement(part, dialect));
    })
    .join('\n');
}
