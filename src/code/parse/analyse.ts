// Bytes to stored facts. This runs in a parser process, because a parser can crash or hang.
import { remember } from '../../platform/collections.ts';
import { errorMessage } from '../../platform/errors.ts';
import { clip, decodeText, looksBinary } from '../../platform/text.ts';
import { emptyFacts } from '../facts/facts.ts';
import { leftoversOf } from '../facts/leftovers.ts';
import { pack } from '../facts/pack.ts';
import { termsOf } from '../facts/terms.ts';
import type { Extraction, Extractor } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { syntaxOfFile } from '../languages/text-syntax.ts';
import type { Analysis, ParseRequest } from './messages.ts';

const LONG_LINE = 2000;
const MINIFIED_PUNCTUATION = 500;

const extractors = new Map<string, Promise<Extractor>>();

/** Mostly very long lines that are full of code. A long line of data in ordinary source is not that. */
function isMinified(text: string): boolean {
  let characters = 0;
  let punctuation = 0;
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf('\n', start);
    if (end < 0) end = text.length;
    if (end - start < LONG_LINE) continue;
    characters += end - start;
    punctuation += text.slice(start, end).match(/[;(]/g)?.length ?? 0;
  }
  return characters * 2 > text.length && punctuation > MINIFIED_PUNCTUATION;
}

function toAnalysis({ facts, specifiers }: Extraction, text: string, dialect: string): Analysis {
  const { terms, leftoverLines } = leftoversOf(facts, text, syntaxOfFile('', dialect));
  return {
    packed: pack({ ...facts, leftoverLines }),
    terms: `${termsOf(facts, specifiers, text, languageOf(dialect))} ${terms.join(' ')}`,
    gap: facts.gap,
    failed: false,
  };
}

/** Throws only if the parser itself cannot be loaded. */
export async function analyse({ bytes, dialect, failure }: ParseRequest): Promise<Analysis> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const isBinary = looksBinary(buffer);
  const text = isBinary ? '' : decodeText(buffer);
  const wordsOnly = (gap: string, failed = false): Analysis => {
    const facts = emptyFacts(gap);
    return { packed: pack(facts), terms: termsOf(facts, [], text), gap, failed };
  };

  const language = languageOf(dialect);
  if (failure) return wordsOnly(failure, true);
  if (isBinary) return wordsOnly('binary data');
  if (!language) return wordsOnly(`no extractor for ${dialect}`);
  if (isMinified(text)) return wordsOnly('minified');
  const extract = await remember(extractors, dialect, () => language.loadExtractor(dialect));
  try {
    return toAnalysis(extract(text, dialect), text, dialect);
  } catch (error) {
    return wordsOnly(`the parser failed: ${clip(errorMessage(error), 200)}`, true);
  }
}
