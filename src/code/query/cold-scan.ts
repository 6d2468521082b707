// Which of the files that have no facts yet a question must have parsed, going by their text.
import { remember } from '../../platform/collections.ts';
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import { decodeText } from '../../platform/text.ts';
import { wordPattern, writtenAs } from '../facts/terms.ts';
import { languageOf } from '../languages/registry.ts';
import type { ReadableFile } from '../tree/content.ts';

type Read = (file: ReadableFile) => Buffer;

const MOST_NEEDLES = 8;

async function where(files: ReadableFile[], matches: (file: ReadableFile) => boolean): Promise<ReadableFile[]> {
  const found: ReadableFile[] = [];
  for (const file of files) {
    if (matches(file)) found.push(file);
    if (sliceIsUp()) await breathe();
  }
  return found;
}

export function matching(files: ReadableFile[], pattern: RegExp, read: Read): Promise<ReadableFile[]> {
  return where(files, (file) => pattern.test(decodeText(read(file))));
}

/** The files in which any of the names could be used or defined, or just defined where the language can tell. */
export function holding(
  files: ReadableFile[],
  names: string[],
  read: Read,
  { asDeclarations = false } = {},
): Promise<ReadableFile[]> {
  const searches = new Map<string, { needles: string[]; pattern: RegExp }>();
  return where(files, (file) => {
    const { needles, pattern } = remember(searches, file.dialect, () => {
      const language = languageOf(file.dialect);
      const withEscapes = language?.readsEscapes;
      return {
        needles: [...names.flatMap(writtenAs), ...(withEscapes ? ['\\u'] : [])],
        pattern: (asDeclarations && language?.declarationPattern?.(names)) || wordPattern(names, { withEscapes }),
      };
    });
    const bytes = read(file);
    // Looking in the bytes for a few words is many times quicker than any pattern.
    const mayMatch = needles.length > MOST_NEEDLES || file.encoded || needles.some((needle) => bytes.includes(needle));
    return mayMatch && pattern.test(decodeText(bytes));
  });
}
