// What `refs`, `callers` and `impact` say besides their items.
import { clip } from '../../platform/text.ts';
import type { Accounted, Mentions } from '../results.ts';
import { counted } from './words.ts';

const LINE_CHARACTERS = 200;
const EXCERPT_CHARACTERS = 120;

/** One line, with as many places as fit. If more were asked for and they do not fit, a line for each follows. */
function mentionLines({ total, items, inComments, expanded, cutShort }: Mentions, isAlone: boolean): string[] {
  const hasComments = items.some(({ kind }) => kind === 'comment');
  const comments = `${counted(inComments, 'line')} of comments or prose`;
  const cut = cutShort ? ` (cut short: ${cutShort})` : '';
  if (total === 0) return cutShort || (isAlone && inComments > 0) ? [`The name is in ${comments}${cut}.`] : [];

  const head = `${counted(total, 'mention')} to check${cut}`;
  const tail = inComments > 0 && !hasComments ? `; also in ${comments}` : '';
  const places = items.slice(0, 10).map(({ path, line, kind }) => `${path}:${line} (${kind})`);
  const naming = (count: number): string =>
    `${head}: ${places.slice(0, count).join(', ')}${count < total ? ` and ${total - count} more (--all)` : ''}${tail}`;
  let count = places.length;
  while (count > 1 && naming(count).length > LINE_CHARACTERS) count--;
  if (!expanded || count === total) return [clip(naming(count), LINE_CHARACTERS)];
  return [
    `${head}${items.length < total ? `, of which ${items.length} follow` : ''}${tail}`,
    ...items.map(({ path, line, kind, text }) => `${kind}: ${path}:${line}  ${clip(text, EXCERPT_CHARACTERS)}`),
  ];
}

/** Comments alone are worth a line only when nothing else was found. */
export function accountLines({ total, mentions, filtered }: Partial<Accounted> & { total: number }): string[] {
  return [
    ...(filtered ? [`The filters left out ${filtered}.`] : []),
    ...(mentions ? mentionLines(mentions, total === 0) : []),
  ];
}

export function fileLines(files: NonNullable<Accounted['files']>): string[] {
  return files.map(({ path, count }) => `${path}  ${count}`);
}
