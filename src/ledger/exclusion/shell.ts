// What a shell command, or a script that runs some, says about files. It is a reading by eye, not a shell's parser.
import { decodeEscapes } from './spellings.ts';

const WORD = /(?:"[^"]{0,4096}"|'[^'\n]{0,4096}'|\\.|[^\s"'\\;&|<>()`]){1,4096}/g;
const CHANGE_OF_FOLDER = /(?<![\w./-])(?:cd|pushd|chdir|Set-Location)(?:[ \t]+-[-LP])?(?=[ \t;&|\n]|$)/;
/** After these, an earlier folder may be the current one again. */
const RETURNS = /\(\s*cd\b|\bpopd\b|\bcd -(?![-LP])|\btools\./;
/** The arguments of a call within a script. */
const FOLDER_ARGUMENT = /\b(?:workdir|cwd|working_directory)["']?\s*[:=]\s*(["'`])(.{1,4096}?)\1/g;
const INNER_COMMAND = /(?:\b(?:cmd|command)["']?\s*:|\s-l?c)\s*(["'`])((?:\\.|[^\\]){1,8192}?)\1/g;
const HERE_DOCUMENT = /<<-?\s*["']?(\w+)["']?(.*)[\s\S]*?(?:\n\s*\1\b|$)/g;
const PATCH_LINE = /^[-+ @].*/gm;
/** Words that are printed, searched for or passed over, and not opened. */
const NOT_FILES =
  /\b(?:echo|printf) [^;&|<>\n$`]*|(?:\b(?:[ef]?grep|rg|ag)(?: +-[ABCm] \d+| +-\S+)* +|(?:-not|!) +-(?:path|name) +|--exclude(?:-dir)?[= ])(?:"[^"]*"|'[^']*'|[^\s;&|]+)/g;
const PRINTER = String.raw`(?:cat|head|tail|sed(?! -i)|awk|jq|strings)\b`;
const START = String.raw`(?:^|&&|[;\n("']) {0,8}`;
const HIDES_FILE_NAMES = new RegExp(
  [
    String.raw`\bgrep\b[^;&|\n]{0,200} -[a-zA-Z]*h|\brg\b[^;&|\n]{0,200} -[a-zA-Z]*I|--no-filename`,
    String.raw`\b(?:grep -\w{0,9}[rR]\w{0,9}|rg) [^;&|\n]{0,200}\| ?(?:cut|awk|sed)\b`,
    String.raw`(?:-exec|xargs)(?: +-\S+| \{\}){0,8} +${PRINTER}|-exec grep [^;\n]{0,200}\\;`,
    String.raw`\bcat [^;&|<>\n]{0,200}(?:\$\(|\*\*)`,
    String.raw`\b(?:for \w+ in|while (?:IFS= )?read) [\s\S]{0,300}(?<!\| ?)\b${PRINTER}[^;&|\n]{0,100}\$`,
    String.raw`${START}tree(?:\s|$)`,
  ].join('|'),
);
/** Commands that go through the current folder when they are given none. */
const WITHOUT_FOLDER = new RegExp(
  String.raw`${START}(?:find -|(?:tree|(?:rg|git grep|grep -\w{0,9}[rR]\w{0,9})(?: -\S+){0,8} (?:"[^"]{0,200}"|'[^']{0,200}'|[^\s"';&|-][^\s;&|]{0,200}))(?: -\S+(?: \d+)?){0,8} ?(?:$|[;&|\n]))`,
);
/** A path that a script puts together, as in `join('..', 'a')` and `Path.home() / 'a'`. */
const JOINED_PATH = /(?:\bhome(?:dir)?\(\)|["'][/~.][^"'\n]{0,1024}["'])\)?(?: ?[,/] ?["'][^"'\n]{1,255}["']){1,32}/g;
/** What these import is relative to the folder that they run in. */
const INLINE_PROGRAM = /\b(?:node|bun|deno|tsx|duckdb)\b[^;&|\n]{0,100} (?:-[cep]|-?-?eval) .*/g;
const QUOTED_RELATIVE = /(?<=["'])\.\.?\/[^\s"'\\]+/g;
const GH_COMMAND = /\bgh [^;&|\n]*/g;
const GH_REPOSITORY = /(?<=[ ="']|repos\/)(?!repos\/)[\w.-]{1,100}\/[\w.-]+/g;

/** A stretch of a command that runs in one folder. */
export interface Stretch {
  /** Where the `cd` before it leads. */
  folder: string | undefined;
  text: string;
  /** Its words without their quotes, each of which may be a file or a glob. */
  words: string[];
}

export interface Command {
  stretches: Stretch[];
  /** Folders that a script gives to the commands in it. */
  folders: string[];
  /** Whether a stretch may also run in the folder of an earlier one. */
  mayReturn: boolean;
  /** Whether it prints text from the files below a folder without saying which they are. */
  hidesFileNames: boolean;
  /** What may name a repository to GitHub's `gh`, as `owner/name`. */
  repositories: string[];
}

const wordsIn = (text: string): string[] =>
  (text.match(WORD) ?? []).map((word) => word.replace(/["']/g, '').replace(/^(?:--[\w-]+|\w+)=/, ''));

function operandsIn(text: string): string[] {
  const lines = text.includes('*** Begin Patch') ? decodeEscapes(text).replace(PATCH_LINE, '') : text;
  const inner = [...lines.matchAll(INNER_COMMAND)].map((found) => decodeEscapes(found[2] as string));
  const commands = [lines, ...inner].map((each) => each.replace(HERE_DOCUMENT, '$2'));
  return [
    ...commands.flatMap((each) => wordsIn(each.replace(NOT_FILES, ''))),
    ...(commands.some((each) => WITHOUT_FOLDER.test(each)) ? ['.'] : []),
    ...pathsInCode(lines),
  ];
}

function pathsInCode(text: string): string[] {
  const joined = (text.match(JOINED_PATH) ?? []).map((path) =>
    path
      .replace(/^home\w*\(\)/, '"~"')
      .replace(/["']\)? ?[,/] ?["']/g, '/')
      .slice(1, -1),
  );
  return [...joined, ...(text.match(INLINE_PROGRAM) ?? []).flatMap((code) => code.match(QUOTED_RELATIVE) ?? [])];
}

/** `cd` alone leads home. */
function targetOf(afterCd: string): string {
  const [line = ''] = afterCd.split(/[;&|\n]|\\n/, 1);
  return wordsIn(line.replace(/\\+(?=["'])/g, ''))[0] ?? '~';
}

export function readCommand(command: string): Command {
  const stretches = command.split(CHANGE_OF_FOLDER).map((text, at): Stretch => {
    if (at === 0) return { folder: undefined, text, words: operandsIn(text) };
    const folder = targetOf(text);
    // The target is relative to the folder before it, so it is no part of this stretch.
    const rest = text.replace(/^[^;&|\n]*?(?=[;&|\n]|\\n|$)/, (line) => (wordsIn(line).length > 1 ? line : ''));
    return { folder, text: rest, words: operandsIn(rest) };
  });
  return {
    stretches,
    folders: [...command.matchAll(FOLDER_ARGUMENT)].map((found) => found[2] as string),
    mayReturn: RETURNS.test(command),
    hidesFileNames: HIDES_FILE_NAMES.test(command),
    repositories: (command.match(GH_COMMAND) ?? []).flatMap((line) => line.match(GH_REPOSITORY) ?? []),
  };
}
