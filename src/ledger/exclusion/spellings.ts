// The ways in which a path is written in text: escaped, encoded, quoted, or for Windows. Nothing here reads the disk.
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { unique } from '../../platform/collections.ts';

/** What ends a path in running text. The last ranges are typographic marks, box drawing and CJK punctuation. */
const DELIMITERS = '\\0- "\'`<>|&;,:=()[\\]{}*?#@!\\u00a0\\u00ab\\u00bb\\u2000-\\u27bf\\u3000-\\u303f\\uff01-\\uff1f';
const DELIMITER = new RegExp(`[${DELIMITERS}]`, 'g');
const REST_OF_PATH = new RegExp(`[^${DELIMITERS}]{0,4096}`, 'y');
const IS_DELIMITER = new RegExp(`[${DELIMITERS}]`);
const LONGEST_NAME = 255;

/** A delimiter that belongs to a name is swapped for this mark and its code while the text is split. */
const MARK = '\ue000';
const MARKED = /\ue000([\da-f]{4})/g;

const WINDOWS_PATH = /(?:\b[a-z]:|\.|~|\\wsl[$\w.]*)\\/i;
const HOME_VARIABLE = /\$(?:env:)?(?:HOME|USERPROFILE)\b|\$\{HOME\}|%USERPROFILE%/gi;
const FOLDER_VARIABLE = /\$PWD\b|\$\{PWD\}|\$\(pwd\)/g;
/** An import is relative to the file that holds it, and not to where the agent is. */
const RELATIVE_IMPORT = /(?:\b(?:from|import|include)|= require) ?\(?\\?["']\.\.?\/[^\s"']*/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: A terminal's colours start with the escape character.
const COLOUR = /\x1b\[[\d;]*[A-Za-z]/g;

const mark = (text: string): string =>
  text.replace(DELIMITER, (character) => MARK + character.charCodeAt(0).toString(16).padStart(4, '0'));
const unmark = (text: string): string =>
  text.includes(MARK) ? text.replace(MARKED, (_, code) => String.fromCharCode(Number.parseInt(code, 16))) : text;

export const hasDelimiter = (name: string): boolean => IS_DELIMITER.test(name);
export const isWindowsPath = (path: string): boolean => /^(?:[a-z]:[\\/]|\\\\)/i.test(path);

/** A Windows path as WSL spells it, so that one set of rules serves both. Any other path stays as it is. */
export function toPosix(path: string): string {
  if (!isWindowsPath(path)) return path;
  return path
    .replaceAll('\\', '/')
    .replace(/^(?:\/\/\?\/)?([a-z]):/i, (_, drive) => `/mnt/${drive.toLowerCase()}`)
    .replace(/^\/\/wsl(?:\$|\.localhost)\/[^/]+/i, '');
}

/** Equal for two spellings of an absolute path. It ends with a slash, so what lies below a folder starts with it. */
export function comparable(path: string): string {
  const folder = (path.endsWith('/') ? path : `${path}/`).normalize('NFC');
  const [drive, letter] = /^(?:\/mnt|\/cygdrive)?\/([a-z])\//i.exec(folder) ?? [];
  return drive ? `/mnt/${letter}/${folder.slice(drive.length)}`.toLowerCase() : folder;
}

function decodePercents(text: string): string {
  return text.replace(/(?:%(?:25)?[\da-f]{2}){1,1024}/gi, (run) =>
    Buffer.from(run.replace(/%(?:25(?=[\da-f]{2}))?/gi, ''), 'hex')
      .toString()
      .replaceAll(' ', mark(' ')),
  );
}

/** Undoes the escapes of JSON, scripts, shells and git, at any depth of nesting. Bytes become percent codes. */
export function decodeEscapes(text: string): string {
  return text.replace(/\\{1,64}(u[\da-fA-F]{4}|x[\da-fA-F]{2}|[0-3][0-7]{2}|[^\\])/g, (_, code: string) => {
    if (code.length === 1) return /[nrt]/.test(code) ? '\n' : code === ' ' ? mark(code) : code;
    if (code[0] === 'u') return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return `%${code[0] === 'x' ? code.slice(1) : Number.parseInt(code, 8).toString(16).padStart(2, '0')}`;
  });
}

function expandVariables(text: string): string {
  return text.replace(HOME_VARIABLE, '~').replace(FOLDER_VARIABLE, '.');
}

/** Whether a backslash escapes or parts folders cannot be told, so both readings are given. */
function readingsOf(written: string, isWindows: boolean): string[] {
  const text = expandVariables(written);
  const hasBackslash = text.includes('\\');
  const plain = hasBackslash ? decodeEscapes(text) : text;
  const readings = [plain, decodePercents(plain)];
  if (hasBackslash && (isWindows || WINDOWS_PATH.test(text)))
    readings.push(text.replace(/\\+/g, '/').replace(/\/wsl(?:\$|\.localhost)\/[^/]+/gi, ''));
  return unique(readings).map((reading) =>
    reading
      .replace(COLOUR, '')
      .replace(/:\/\/file(?=\/)|file:\/\/localhost/gi, ' ')
      .replace(/\/?\b([a-z]):\//gi, (_, drive) => `/mnt/${drive.toLowerCase()}/`),
  );
}

/** The readings of a string that is one path as a whole, such as the value of `file_path`. */
export function wholePaths(text: string, isWindows: boolean): string[] {
  const readings = readingsOf(text.trim(), isWindows);
  return readings.map((reading) => unmark(reading.trim()).replace(/^file:\/*(?=\/)|^@/i, ''));
}

/** It goes from slash to slash, which is several times as fast as a pattern that is tried at every word. */
function wordsWithSlash(text: string): [word: string, index: number][] {
  const words: [string, number][] = [];
  for (let slash = text.indexOf('/'), end = 0; slash >= 0; slash = text.indexOf('/', end)) {
    let start = slash;
    while (start > Math.max(end, slash - LONGEST_NAME) && !hasDelimiter(text[start - 1] as string)) start--;
    REST_OF_PATH.lastIndex = slash;
    REST_OF_PATH.test(text);
    end = REST_OF_PATH.lastIndex;
    words.push([text.slice(start, end), start]);
  }
  return words;
}

/** Finds the words with a slash in running text. A word without one is prose, whatever folders there are. */
export class PathScanner {
  private readonly names: RegExp | undefined;

  /** `names` are those of folders with a space, a bracket or the like in them, at which a path must not end. */
  constructor(
    names: string[],
    private readonly isWindows: boolean,
  ) {
    const characterOf = (each: string): string => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const patternOf = (name: string): string =>
      name
        .split('')
        .map((each) => (hasDelimiter(each) ? `(?:${characterOf(each)}|${mark(each)})` : characterOf(each)))
        .join('');
    const longestFirst = unique(names).sort((a, b) => b.length - a.length);
    this.names = names.length > 0 ? new RegExp(longestFirst.map(patternOf).join('|'), 'gi') : undefined;
  }

  *pathsIn(text: string): Generator<string> {
    if (!/[/\\%]/.test(text)) return;
    for (const reading of readingsOf(text.includes('./') ? text.replace(RELATIVE_IMPORT, '') : text, this.isWindows)) {
      const marked = this.names ? reading.replace(this.names, mark) : reading;
      for (const [word, index] of wordsWithSlash(marked)) {
        const isUrl = marked[index - 1] === ':' && /^\/\/[^/]/.test(word);
        if (isUrl) continue;
        // A flag or a diff's sign may stand in front, and a full stop behind.
        const path = unmark(word)
          .replace(/^(?:--?[A-Za-z]?|\+)(?=[/~.])/, '')
          .replace(/(?<=[^./])\.{1,3}$/, '');
        yield path;
        if (/^[ab]\/./.test(path)) yield path.slice(2);
      }
    }
  }
}

/** The transcript may be another machine's, whose home shows in its working folder. */
function homesOf(user: string, base: string | undefined): string[] {
  const own = toPosix(homedir());
  if (user === '') return [own, ...(/^(?:\/mnt\/[a-z])?\/(?:home|Users)\/[^/]+/i.exec(base ?? '') ?? [])];
  return [posix.join(own, '..', user), `/home/${user}`, `/Users/${user}`, ...(user === 'root' ? ['/root'] : [])];
}

/** The absolute paths that a written one can mean in the folder `base`. None, if it needs a base and there is none. */
export function meaningsOf(path: string, base: string | undefined): string[] {
  const [tilde, user = ''] = /^~([\w.-]*)(?=\/|$)/.exec(path) ?? [];
  if (tilde) return homesOf(user, base).map((home) => posix.join(home, path.slice(tilde.length)));
  if (path.startsWith('/')) return [posix.normalize(path)];
  // What a variable holds is not known, but the command that uses it often names that folder too.
  return base === undefined ? [] : [posix.join(base, path.replace(/^\$\{?\w+\}?\//, ''))];
}
