import { posix } from 'node:path';
import { bash } from './bash/language.ts';
import { c } from './c/language.ts';
import { csharp } from './csharp/language.ts';
import { go } from './go/language.ts';
import { javascript } from './javascript/language.ts';
import { jvm } from './jvm/language.ts';
import type { Language } from './language.ts';
import { php } from './php/language.ts';
import { python } from './python/language.ts';
import { ruby } from './ruby/language.ts';
import { rust } from './rust/language.ts';
import { UNPARSED } from './unparsed.ts';

const LANGUAGES: Language[] = [javascript, python, go, rust, jvm, csharp, c, ruby, php, bash];

const BY_DIALECT = new Map(
  LANGUAGES.flatMap((language) => Object.keys(language.dialects).map((dialect) => [dialect, language] as const)),
);

function firstAnswer<T>(ask: (language: Language) => T | undefined): T | undefined {
  for (const language of LANGUAGES) {
    const answer = ask(language);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** The dialect of a source file. For a language with no extractor, that is the language's name. */
export function dialectOf(fileName: string): string | undefined {
  const lower = fileName.toLowerCase();
  return firstAnswer((language) => language.dialectOf(lower)) ?? UNPARSED.get(posix.extname(lower).slice(1));
}

export function dialectOfScript(firstLine: string): string | undefined {
  if (!firstLine.startsWith('#!')) return undefined;
  const shell = /\bzsh\b/.test(firstLine) ? UNPARSED.get('zsh') : undefined;
  return firstAnswer((language) => language.dialectOfScript?.(firstLine)) ?? shell;
}

export function languageOf(dialect: string): Language | undefined {
  return BY_DIALECT.get(dialect);
}

export function languageName(dialect: string): string {
  return languageOf(dialect)?.dialects[dialect] ?? dialect;
}

/** The usual dialect of the language that `languageName` calls so. */
export function dialectNamed(name: string): string | undefined {
  return [...BY_DIALECT.keys()].find((dialect) => languageName(dialect) === name);
}

export function isConfig(fileName: string): boolean {
  return LANGUAGES.some((language) => language.isConfig?.(fileName));
}

export function configsUsedBy(text: string): string[] {
  return LANGUAGES.flatMap((language) => language.configsUsedBy?.(text) ?? []);
}
