// What the store keeps beside an event's content so that it can be searched and summed. It goes with the content.
import { isAbsolute } from 'node:path';
import { shortHash, upwards } from '../../platform/paths.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
import type { Content } from '../content.ts';
import type { Header } from '../header.ts';
import type { Located } from '../repositories.ts';
import { searchedText, toWords } from '../store/search-index.ts';
import { addToSummary, emptySummary } from '../store/sessions.ts';

/**
 * Stored words and facts never change, and `verify` derives them again. So raise the number when `wordsOf` or `factsOf`
 * gives anything new. What is a letter depends on Node's version too.
 */
export const DERIVATION = `1, Unicode ${process.versions.unicode}`;

/** PostgreSQL refuses a word of over 2 KB. */
const LONG_WORD = /(?<= [^ ]{200})[^ ]+/gu;

/** Its text and JSON hold neither NUL nor half of a surrogate pair. The content itself is stored as bytes. */
const storable = (_: string, value: unknown): unknown =>
  typeof value === 'string' ? value.toWellFormed().replaceAll('\0', '\ufffd') : (value ?? undefined);

/** An event's part in the summary of its session, and its findings, as JSON. */
export function factsOf(header: Header, content: Content): string {
  const summary = emptySummary();
  addToSummary(summary, header, content);
  const { title, titleRank, cwd, branch, parent, models } = summary;
  const { usage, findings } = content;
  const facts = { title, titleRank: titleRank || undefined, cwd, branch, parent, model: models[0], usage, findings };
  return JSON.stringify(facts, storable);
}

/** The words of a text as the local index parts and folds them, each between spaces. */
export function wordsIn(text: string): string {
  const lower = ` ${toWords(text).toLowerCase()} `;
  const words = /[^\0-\x7f]/.test(lower)
    ? lower
        .normalize('NFD')
        .replace(/(?<=[a-z])[\u0300-\u036f]+/g, '')
        .normalize('NFC')
        .replace(/[^\p{L}\p{N}\p{Co}]+/gu, ' ')
    : lower.replace(/[^a-z0-9]+/g, ' ');
  return / [^ ]{201}/.test(words) ? words.replace(LONG_WORD, '') : words;
}

/** No text gives such a word, so places can share the text's index. */
const placeWord = (name: string): string => `@${shortHash(name, 16)}`;
const namesOf = (id: RepositoryId | undefined): string[] => [id?.root ?? [], id?.remote ?? []].flat();

/** Any of these marks an event of this repository or plain folder. */
export const wordsForPlace = ({ id, top, folder }: Located): string[] => [...namesOf(id), top ?? folder].map(placeWord);

/** Most events are where the one before them was. */
let latest = { names: '', words: '' };

function placeWords(id: RepositoryId | undefined, path: string | undefined): string {
  const names = id ? namesOf(id) : path && isAbsolute(path) ? [...upwards(path)] : [];
  if (names.join('\n') !== latest.names)
    latest = { names: names.join('\n'), words: names.map((name) => ` ${placeWord(name)}`).join('') };
  return latest.words;
}

export function wordsOf({ kind, origin }: Header, content: Content): string {
  const { text, data, repository, cwd } = content;
  const edit = kind === 'edit' && origin === 'source' ? (data as EditData) : undefined;
  const places = placeWords(repository, cwd) + (edit ? placeWords(edit.repository, edit.absolutePath) : '');
  return places + wordsIn(searchedText({ kind, origin, text, data }));
}
