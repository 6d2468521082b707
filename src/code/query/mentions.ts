// The places where a name is written and Candor cannot say what it means. They are found by subtraction: every
// whole-word occurrence in a text file is a mention, unless the answer lists its line, it is in a comment, or the facts
// of its file show what it is. So a construct that no extractor knows is reported without anyone having thought of it.
import { append, remember } from '../../platform/collections.ts';
import type { Lines } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { MENTION_KINDS, type Mention, type MentionKind, type Mentions } from '../../protocol/results.ts';
import { DEFAULT_EXPORT, Flag, has, isCallable, ownerOf, preferred, type SymbolFact } from '../facts/facts.ts';
import { IS_WORD_BYTE, startsWithDigit, WORD_CHARACTER, wordsOf } from '../facts/leftovers.ts';
import type { TermKind } from '../facts/terms.ts';
import type { Language } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { kindsIn, syntaxOfFile, type TextSyntax } from '../languages/text-syntax.ts';
import { isInTree, type Referent, type Unit } from '../resolve/referents.ts';
import { contentKey, type ReadableFile, TOO_LARGE } from '../tree/content.ts';
import { byPlace } from './definitions.ts';
import type { Filter } from './filters.ts';
import { type Needle, whyNotRead } from './other-files.ts';
import { excerpt } from './sites.ts';
import { isShared } from './spellings.ts';
import type { View } from './view.ts';
import { WordHashes } from './word-hashes.ts';

/** A definition that is asked about. It may have been removed from its file. */
export interface Subject {
  path: string;
  symbol: SymbolFact;
}

/** A name to look for. Its `word` is its longest, as `valid` is of `valid?`. */
interface Name extends Needle {
  text: string;
  /** The languages whose uses of it the resolver has judged. */
  languages: Set<Language | undefined>;
  /** The only files that can name it, if it is local to a function. */
  onlyIn: Set<string> | undefined;
}

interface Request {
  subjects: Subject[];
  /** Whether the answer accounts for a line already. */
  isListed(path: string, line: number): boolean;
  filter: Filter;
  input: { all?: boolean; comments?: boolean; limit?: number };
}

/** What a source file was nominated for. */
interface Nomination {
  name: Name;
  /** Whether the file has a word like it that the facts do not explain. */
  hasLeftovers: boolean;
  /** Whether it has uses of it in a language other than the definition's. */
  isForeign: boolean;
}

const ENDS_IN_WORD = new RegExp(`${WORD_CHARACTER}$`, 'u');
const STARTS_WITH_WORD = new RegExp(`^${WORD_CHARACTER}`, 'u');

const rank = (kind: MentionKind): number => MENTION_KINDS.indexOf(kind);

function namesOf(view: View, subjects: Subject[]): Name[] {
  const names = new Map<string, Name>();
  for (const { path, symbol } of subjects) {
    // A constructor runs wherever its class is named.
    const owner = ownerOf(symbol);
    for (const each of has(symbol, Flag.constructs) && owner ? [symbol, owner] : [symbol]) {
      const [word] = wordsOf(each.name)
        .filter((part) => !startsWithDigit(part))
        .sort((a, b) => b.length - a.length);
      if (!word || (each.name === DEFAULT_EXPORT && !has(each, Flag.member))) continue;
      const name = remember(
        names,
        each.name,
        (): Name => ({ text: each.name, word, hashes: WordHashes.of(word), languages: new Set(), onlyIn: new Set() }),
      );
      name.languages.add(languageOf(view.tree.snapshot.sources.get(path)?.dialect ?? ''));
      if (each.parent && isCallable(each.parent) && !isShared(each)) name.onlyIn?.add(path);
      else name.onlyIn = undefined;
    }
  }
  return [...names.values()];
}

/** The offsets at which a name stands as a whole word. */
function* offsetsOf(name: string, text: string): Generator<number> {
  const [opens, closes] = [STARTS_WITH_WORD.test(name), ENDS_IN_WORD.test(name)];
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const end = at + name.length;
    // Most places of a short name are inside longer words, which a table tells more quickly than a pattern.
    if ((opens && IS_WORD_BYTE[text.charCodeAt(at - 1)]) || (closes && IS_WORD_BYTE[text.charCodeAt(end)])) continue;
    if (opens && ENDS_IN_WORD.test(text.slice(Math.max(0, at - 2), at))) continue;
    if (!closes || !STARTS_WITH_WORD.test(text.slice(end, end + 2))) yield at;
  }
}

class MentionSearch {
  readonly found = new Map<string, Mention>();
  /** Why the search is not complete. */
  cutShort: string | undefined;
  private bytesLeft: number = LIMITS.mentionBytes;

  constructor(
    private readonly view: View,
    private readonly request: Request,
  ) {}

  /** Templates, settings and whatever else is not source. No fact explains anything in them. */
  async inOtherFiles(names: Name[]): Promise<void> {
    const { view } = this;
    const { files, unreadable } = await view.otherFiles.list(view.tree);
    for (const { path, why } of unreadable) view.account.gaps.set(path, why);
    const unsure = view.otherFiles.mayHold(files, names);
    let searchedBytes = 0;
    for (const file of files) {
      if (!unsure.has(file)) {
        searchedBytes += file.textBytes;
        continue;
      }
      const { path, stamp } = file;
      try {
        if (!(await view.hasTimeFor(file, 'ask again')) || !file.isText()) continue;
        searchedBytes += stamp.size;
        if (searchedBytes > LIMITS.searchedFileBytes) {
          view.account.gaps.set(path, 'not searched for mentions: the tree has too much text that is not source');
          continue;
        }
        const held = await file.search(names);
        if (held.length === 0) continue;
        if (stamp.size > LIMITS.fileBytes) {
          view.account.gaps.set(path, TOO_LARGE);
          continue;
        }
        const lines = view.otherFiles.lines(file);
        for (const name of held) this.scan(path, lines, syntaxOfFile(path), name, () => true);
      } catch (error) {
        const why = whyNotRead(error);
        if (why) view.account.gaps.set(path, why);
      }
    }
  }

  async inSources(names: Name[]): Promise<void> {
    const { view } = this;
    for (const [file, nominations] of await this.nominate(names)) {
      if (!(await view.hasTimeFor(file))) continue;
      const { path, dialect, stamp } = file;
      this.bytesLeft -= stamp.size;
      if (this.bytesLeft < 0) this.cutShort ??= 'too many files hold the name';
      if (this.bytesLeft < 0) return;
      for (const nomination of nominations)
        this.scan(path, view.lines(path), syntaxOfFile(path, dialect), nomination.name, this.doubts(file, nomination));
    }
  }

  /** The source files that may have a mention, and after them those that can only have the name in a comment. */
  private async nominate(names: Name[]): Promise<Map<ReadableFile, Nomination[]>> {
    const { view } = this;
    await view.analyseContaining(names.flatMap(({ text, onlyIn }) => (onlyIn ? [] : text)));
    const nominated = new Map<ReadableFile, Nomination[]>();
    const inComments: [ReadableFile, Name][] = [];
    for (const name of names) {
      const under = (kind: TermKind, key: string): ReadableFile[] =>
        view.filesUnder(kind, [key]).filter(({ path }) => name.onlyIn?.has(path) ?? true);
      // A file that was not parsed is filed under all its words, as if each were a use.
      const unparsed = under('mentions', name.word).filter((file) => view.store.get(contentKey(file))?.gap);
      const left = new Set([...under('leftovers', name.word), ...unparsed]);
      const foreign = new Set(
        under('mentions', name.text).filter(({ dialect }) => !name.languages.has(languageOf(dialect))),
      );
      for (const file of new Set([...left, ...foreign]))
        append(nominated, file, { name, hasLeftovers: left.has(file), isForeign: foreign.has(file) });
      for (const file of under('comments', name.word))
        if (!left.has(file) && !foreign.has(file)) inComments.push([file, name]);
    }
    for (const [file, name] of inComments) append(nominated, file, { name, hasLeftovers: false, isForeign: false });
    return nominated;
  }

  /** Says of a line whether the name is on it with nothing to explain it. */
  private doubts(file: ReadableFile, { name, hasLeftovers, isForeign }: Nomination): (line: number) => boolean {
    if (!hasLeftovers && !isForeign) return () => false;
    const unit = this.view.load(file.path);
    const left = hasLeftovers ? unit?.facts.leftoverLines?.find(([word]) => word === name.word)?.[1] : [];
    if (!unit || !left) return () => true;
    // guard: mentions-across-languages
    const lines = new Set([...left, ...(isForeign ? this.unresolvedLines(unit, name) : [])]);
    return (line) => lines.has(line);
  }

  /** No use is followed into another language, so there only a definition or a built-in proves it to be something else. */
  private unresolvedLines(unit: Unit, name: Name): number[] {
    const isProven = (each: Referent): boolean =>
      isInTree(each) || (each.is === 'outside' && each.global !== undefined);
    return unit.facts
      .usesOf(name.text)
      .filter(({ expr, space }) => !this.view.resolver.referents(unit, expr, preferred(space)).every(isProven))
      .map(({ line }) => line);
  }

  private scan(path: string, lines: Lines, syntax: TextSyntax, name: Name, isInDoubt: (line: number) => boolean): void {
    const { all, comments } = this.request.input;
    const kindAt = kindsIn(lines.text, syntax);
    const counts = new Map<MentionKind, number>();
    for (const at of offsetsOf(name.text, lines.text)) {
      const line = lines.lineAt(at);
      const kind = kindAt(at);
      if (this.request.isListed(path, line) || !(kind === 'comment' || isInDoubt(line))) continue;
      const key = `${path}:${line}`;
      const known = this.found.get(key);
      if (known && rank(known.kind) <= rank(kind)) continue;
      if (this.found.size >= LIMITS.matches) {
        this.cutShort ??= `more than ${LIMITS.matches} lines hold the name`;
        return;
      }
      const earlier = counts.get(kind) ?? 0;
      counts.set(kind, earlier + 1);
      const mayBeShown = comments || (kind !== 'comment' && (all || earlier < LIMITS.mentionsListed));
      this.found.set(key, { path, line, text: mayBeShown ? quote(lines, line, at) : '', kind });
    }
  }
}

/** A copy, because a slice of a string would keep the whole file in memory. */
function quote(lines: Lines, line: number, at: number): string {
  return Buffer.from(excerpt(lines.slice(line), at - lines.startOf(line))).toString();
}

export async function mentionsOf(view: View, request: Request): Promise<Mentions> {
  const search = new MentionSearch(view, request);
  const every = namesOf(view, request.subjects);
  const names = every.slice(0, LIMITS.impactDefinitions);
  if (names.length < every.length) search.cutShort = `only ${names.length} of ${every.length} names were looked for`;
  await search.inSources(names);
  const reachable = names.filter(({ onlyIn }) => !onlyIn);
  // guard: mentions-in-other-files
  if (reachable.length > 0) await search.inOtherFiles(reachable);

  const { filter, input } = request;
  const { all, comments, limit = LIMITS.pageItems } = input;
  const found = [...search.found.values()];
  const counted = filter.apply(found.filter(({ kind }) => comments || kind !== 'comment'));
  counted.sort((a, b) => rank(a.kind) - rank(b.kind) || byPlace(a, b));
  return {
    total: counted.length,
    items: all ? counted : counted.slice(0, comments ? limit : LIMITS.mentionsListed),
    inComments: found.filter((each) => each.kind === 'comment' && filter.keeps(each)).length,
    ...(all || comments ? { expanded: true } : {}),
    ...(search.cutShort ? { cutShort: search.cutShort } : {}),
  };
}
