// The places and ids that an event names, in any of its strings and whatever its type.
import { homedir } from 'node:os';
import { unique } from '../../platform/collections.ts';
import type { EventKind, Json, JsonObject } from '../../protocol/event.ts';
import type { Exclusions } from '../exclusions.ts';
import { isObject, objectIn, stringOf } from '../formats/shared/json.ts';
import { worktreeAround } from './disk.ts';
import { readCommand } from './shell.ts';
import { hasDelimiter, isWindowsPath, meaningsOf, PathScanner, toPosix, wholePaths } from './spellings.ts';

/** The name of a field says how its text is read. Any other field is running text. */
const COMMAND_KEY = /^(?:command|cmd|commands|script|args|argv|chars)$/i;
const FOLDER_KEY = /^(?:workdir|working_?directory|directory|cwd)$/i;
const PATH_KEY = /(?:path|file_?name|dir|directory|folder|root|cwd)$/i;
const MAYBE_PATH_KEY = /path|file|dir|folder|target|source|dest|location|ur[il]|include|glob|repo|project|workspace/i;
const CALL_KEY = /(?:call|tool_?use)_?id$|^id$/i;
const TASK_KEY = /^(?:(?:task|bash|shell|session|cell|process|agent)_id|taskId|agentId|pid|child)$/;

/** How agents name a command that goes on in the background, or a file that holds a tool's output. */
const TASK_IN_TEXT =
  /(?:background with ID: |running with (?:session|cell) ID |\bPID: |<task[-_]id>|"session_id":(?=\d)|\/tasks\/(?=[\w-]+\.output)|\/tool-(?:results|outputs)\/(?:session-[\w-]+\/)?)([\w-]{1,100})/g;
const TASK_IN_SCRIPT = /\b(?:session|cell)_id["']?\s*:\s*["']?(\d+)/g;
const CALL_IN_TEXT =
  /(?:<tool-use-id>|"(?:call_id|tool_use_id|toolUseId)":\s*"|"tool_use",\s*"id":\s*")([\w.:-]{1,256})/g;
const REMOTE = /(?:\b[a-z+]{3,9}:\/\/|\bgit@)[^\s"'`\\)]{1,2000}/g;
/** Git writes these paths from the top of the repository, behind a prefix of one letter. */
const DIFF_HEADER = /^diff --git "?\w\/(.{1,4096}?)"? "?\w\/(.{1,4096}?)"?$/gm;
const LONGEST_PATH = 4096;
/** A long script has more ways through it than are worth following. After this many `cd`s, each starts afresh. */
const FOLLOWED_FOLDERS = 16;

const onGitHub = (name: string): string => `https://github.com/${name}`;

/** What exclusion looks at. A draft and a stored event both have it. */
export interface Subject {
  kind: EventKind;
  text: string;
  data: JsonObject;
  cwd?: string;
}

interface Field {
  key: string;
  value: Json | undefined;
  /** The folder that its relative paths start from. */
  base: string | undefined;
}

/** Reads one event. All its paths are absolute, and in the spelling of `toPosix`. */
export class Mentions {
  readonly paths = new Set<string>();
  readonly globs = new Set<string>();
  /** URLs that a call fetches or clones. */
  readonly urls = new Set<string>();
  readonly calls = new Set<string>();
  readonly tasks = new Set<string>();
  /** Folders above an excluded one that a call was given, as a search is. Its result may be relative to them. */
  readonly parents = new Set<string>();
  hidesFileNames = false;

  private readonly relative = new Set<string>();
  private readonly cwd: string | undefined;
  private readonly isWindows: boolean;
  private readonly scanner: PathScanner;

  /** `searched` are the `parents` of the call that the event answers. */
  constructor(
    private readonly exclusions: Exclusions,
    private readonly subject: Subject,
    searched: string[] = [],
  ) {
    this.isWindows = isWindowsPath(subject.cwd ?? '');
    this.cwd = subject.cwd ? toPosix(subject.cwd) : undefined;
    const ownNames = `${this.cwd ?? ''}/${homedir()}`.split('/').filter(hasDelimiter);
    this.scanner = new PathScanner([...exclusions.delimitedNames, ...ownNames], this.isWindows);
    const pending = this.fieldsOf(subject);
    for (let field = pending.pop(); field; field = pending.pop()) this.read(field, pending);

    for (const path of this.relative) {
      for (const parent of this.parents) if (parent !== this.cwd) this.resolve(path, parent);
      // A search prints the way to its folder in front of each file.
      for (const parent of searched) this.resolve(path.replace(/^(?:\.\.\/)+/, ''), parent);
    }
  }

  private fieldsOf({ kind, text, data }: Subject): Field[] {
    const field = (key: string, value: Json | undefined): Field => ({ key, value, base: this.cwd });
    // A call's text only sums up its input. An input that is one string is a script or a patch.
    if (kind === 'tool-call' && data.input)
      return [field(isObject(data.input) ? '' : 'script', data.input), field('', { ...data, input: undefined })];
    if (kind === 'edit') {
      // Its `path` starts at the top of its repository, and the paths in its hunks at the file's own folder.
      const base = meaningsOf(`${toPosix(stringOf(data.absolutePath) ?? '')}/..`, this.cwd)[0];
      const fields = { ...data, path: undefined, movedFrom: undefined, repository: undefined };
      return [{ key: '', value: Array.isArray(data.hunks) ? fields : [text, fields], base }];
    }
    const isShellCommand = data.type === 'command' && !/^\s*(?:<command-|\/)/.test(text);
    return [field(isShellCommand ? 'command' : '', text), field('', data)];
  }

  private read({ key, value, base }: Field, pending: Field[]): void {
    if (Array.isArray(value)) {
      for (const item of value) pending.push({ key, value: item, base });
    } else if (isObject(value)) {
      const entries = Object.entries(value);
      if (stringOf(value.owner) && stringOf(value.repo)) this.urls.add(onGitHub(`${value.owner}/${value.repo}`));
      const folder = entries.find(([name, inner]) => FOLDER_KEY.test(name) && stringOf(inner));
      const innerBase = folder ? (this.enter(folder[1] as string, [base]).at(-1) ?? base) : base;
      for (const [name, inner] of entries) {
        this.readText(name, [innerBase]);
        if (name !== folder?.[0]) pending.push({ key: name, value: inner, base: innerBase });
      }
    } else if (typeof value === 'string' || typeof value === 'number') {
      const text = String(value);
      if (CALL_KEY.test(key)) this.calls.add(text);
      if (TASK_KEY.test(key)) this.tasks.add(text);
      const nested = objectIn(text);
      if (nested) pending.push({ key, value: nested, base });
      else this.readString(key, text, base);
    }
  }

  private readString(key: string, text: string, base: string | undefined): void {
    for (const [, id] of text.matchAll(TASK_IN_TEXT)) this.tasks.add(id as string);
    for (const [, id] of text.matchAll(CALL_IN_TEXT)) this.calls.add(id as string);
    const isCall = this.subject.kind === 'tool-call';
    const isLine = text.length <= LONGEST_PATH && !text.includes('\n');
    if (COMMAND_KEY.test(key)) {
      this.readCommand(text, base);
      return;
    }
    // Gemini CLI fetches the URLs in a prompt.
    if (isCall && key === 'prompt') this.readUrls(text);
    if (base !== undefined && text.includes('diff --git ')) this.readDiff(text, base);
    const isOperand = MAYBE_PATH_KEY.test(key) || PATH_KEY.test(key) || (isCall && /^[\w.~$]*\S?[/\\]\S*$/.test(text));
    if (isLine && isOperand) this.readOperand(text, [base]);
    // In a field for one path, a space belongs to the name.
    if (!(isLine && PATH_KEY.test(key)) || /[\s:,][/~]/.test(text)) this.readText(text, [base]);
  }

  private readUrls(text: string): void {
    for (const [url] of text.matchAll(REMOTE)) this.urls.add(url);
  }

  private readDiff(text: string, base: string): void {
    const top = worktreeAround(base) ?? base;
    for (const [, ...paths] of text.matchAll(DIFF_HEADER))
      for (const path of paths.flatMap((each) => wholePaths(each, false))) this.resolve(path, top);
  }

  private readCommand(text: string, base: string | undefined): void {
    const { stretches, folders, mayReturn, hidesFileNames, repositories } = readCommand(text);
    for (const name of repositories) this.urls.add(onGitHub(name));
    this.hidesFileNames ||= hidesFileNames;
    for (const [, id] of text.matchAll(TASK_IN_SCRIPT)) this.tasks.add(id as string);
    let bases = unique([base, ...folders.flatMap((folder) => this.enter(folder, [base]))]).slice(0, FOLLOWED_FOLDERS);
    for (const [at, { folder, text, words }] of stretches.entries()) {
      const entered = folder === undefined ? [] : this.enter(folder, at > FOLLOWED_FOLDERS ? [base] : bases);
      if (entered.length > 0)
        bases = mayReturn ? unique([base, ...entered, ...bases]).slice(0, FOLLOWED_FOLDERS) : entered;
      this.readText(text, bases);
      for (const word of words) this.readOperand(word, bases);
    }
  }

  /** Notes a folder that a command runs in, and gives what it may mean. */
  private enter(folder: string, bases: (string | undefined)[]): string[] {
    const paths = wholePaths(folder, this.isWindows);
    const entered = unique(paths.flatMap((path) => bases.flatMap((base) => this.resolve(path, base))));
    for (const each of entered) if (each !== this.cwd && this.exclusions.isAbove(each)) this.parents.add(each);
    return entered;
  }

  /** A string that a tool takes for a file, a folder or a glob, so that even a bare name counts. */
  private readOperand(text: string, bases: (string | undefined)[]): void {
    if (this.subject.kind === 'tool-call') this.readUrls(text);
    for (const path of wholePaths(text, this.isWindows)) {
      if (path === '') continue;
      this.keepIfRelative(path);
      const wildcard = path.search(/[*?[{]/);
      for (const base of bases) {
        if (wildcard >= 0 && path.includes('/')) for (const glob of meaningsOf(path, base)) this.globs.add(glob);
        const fixed = wildcard < 0 ? path : path.slice(0, path.lastIndexOf('/', wildcard) + 1);
        if (wildcard >= 0) this.resolve(path, base);
        for (const each of fixed ? this.resolve(fixed, base) : [])
          if (this.exclusions.isAbove(each)) this.parents.add(each);
      }
    }
  }

  private readText(text: string, bases: (string | undefined)[]): void {
    for (const path of new Set(this.scanner.pathsIn(text))) {
      this.keepIfRelative(path);
      for (const base of bases) this.resolve(path, base);
    }
  }

  private keepIfRelative(path: string): void {
    if (!/^[/~]/.test(path)) this.relative.add(path);
  }

  private resolve(path: string, base: string | undefined): string[] {
    const meanings = meaningsOf(path, base).map((each) => each.replace(/(?<=.)\/$/, ''));
    for (const each of meanings) this.paths.add(each);
    return meanings;
  }
}
