// The files of a worktree that are not source: templates, settings, prose and data. The index stores nothing about
// them. A process that asks once searches their bytes. One that asks again keeps a hash of each word in each file, and
// from then on reads only the files that have changed or may hold the word.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { isMissing } from '../../platform/errors.ts';
import { readRegularFile } from '../../platform/files.ts';
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import { isUnchanged, type Stamp, stampOf } from '../../platform/stamp.ts';
import { decodeText, Lines, looksBinary, needsDecoding, SNIFF_BYTES, wideEncodingOf } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { whyUnreadable } from '../tree/listing.ts';
import type { Tree } from '../tree/worktree.ts';
import { SeenHashes, WordHashes } from './word-hashes.ts';

const CHUNK_BYTES = LIMITS.fileBytes;
/** Chunks overlap by more than any name that can be asked for. */
const OVERLAP_BYTES = 4 * LIMITS.argumentCharacters;
/** For more words than this, hashing a file is quicker than searching it for each. */
const MOST_NEEDLES = 16;

/** What is known about one file, for as long as its stamp stays the same. */
export class OtherFile {
  /** A git blob that was found to have the same content. */
  blob: string | undefined;
  private isBinary: boolean | undefined;
  private wasSearched = false;
  private words: WordHashes | undefined;

  constructor(
    readonly path: string,
    readonly absolute: string,
    readonly stamp: Stamp,
    private readonly seen: SeenHashes,
  ) {}

  isText(): boolean {
    this.isBinary ??= looksBinary(readRegularFile(this.absolute, { maxBytes: SNIFF_BYTES }).bytes);
    return !this.isBinary;
  }

  /** Whether it is known, without reading it, to hold none of the words. `seen` are those that some hashed file has. */
  lacks(seen: Needle[]): boolean {
    if (!this.words) return this.isBinary === true;
    for (const { hashes } of seen) if (this.words.hasAll(hashes)) return false;
    return true;
  }

  /** Its size if it is known to be text. */
  get textBytes(): number {
    return this.isBinary === false ? this.stamp.size : 0;
  }

  /** Those of the words that it may hold. */
  async search<Word extends Needle>(words: Word[]): Promise<Word[]> {
    const known = this.words;
    if (known) return words.filter(({ hashes }) => known.hasAll(hashes));
    const hashes = this.wasSearched || words.length > MOST_NEEDLES ? new Set<number>() : undefined;
    const found = new Set<Word>();
    let isWide = false;
    for (let from = 0; from < this.stamp.size; from += CHUNK_BYTES) {
      const { bytes } = readRegularFile(this.absolute, { from, maxBytes: CHUNK_BYTES + OVERLAP_BYTES });
      isWide ||= wideEncodingOf(bytes) !== undefined;
      const mustDecode = this.stamp.size <= CHUNK_BYTES ? needsDecoding(bytes) : isWide;
      const utf8 = mustDecode ? Buffer.from(decodeText(bytes)) : bytes;
      if (hashes) await WordHashes.collect(utf8, hashes);
      else for (const each of words) if (utf8.includes(each.word)) found.add(each);
    }
    this.wasSearched = true;
    if (!hashes) return [...found];
    this.seen.add(hashes);
    this.words = new WordHashes(hashes);
    return this.search(words);
  }
}

export interface Needle {
  word: string;
  hashes: number[];
}

interface Listed {
  /** The smallest first. */
  files: OtherFile[];
  unreadable: Gap[];
}

/** Why a file could not be read, or `undefined` if it has gone. A refusal of the whole question is thrown again. */
export function whyNotRead(error: unknown): string | undefined {
  if (error instanceof Problem) throw error;
  return isMissing(error) ? undefined : whyUnreadable(error);
}

export class OtherFiles {
  private readonly seen = new SeenHashes();
  private last: (Listed & { tree: Tree; isWatched: boolean }) | undefined;
  private readonly texts = new LRUCache<OtherFile, Lines>({
    maxSize: 4 * 1024 * 1024,
    sizeCalculation: ({ text }) => text.length + 200,
  });

  /** Their stamps are compared again, unless the barrier found that nothing at all has happened in the tree. */
  async list(tree: Tree): Promise<Listed> {
    const { last } = this;
    const { root, listing, snapshot } = tree;
    // guard: other-files-fresh
    if (last?.isWatched && last.tree.listing.folders === listing.folders && last.tree.snapshot === snapshot)
      return last;
    const known = new Map(last?.files.map((file) => [file.path, file]));
    const next: Listed = { files: [], unreadable: [] };
    let hasHardLinks = false;
    for (const path of listing.folders.flat().filter((each) => !snapshot.sources.has(each))) {
      const old = known.get(path);
      const absolute = old?.absolute ?? join(root, path);
      try {
        const nowMs = Date.now();
        const stats = lstatSync(absolute);
        hasHardLinks ||= stats.nlink > 1;
        // guard: other-files-stamp
        const isSame = old && isUnchanged(old.stamp, stats);
        next.files.push(isSame ? old : new OtherFile(path, absolute, stampOf(stats, nowMs), this.seen));
      } catch (error) {
        const why = whyNotRead(error);
        if (why) next.unreadable.push({ path, why });
      }
      if (sliceIsUp()) await breathe();
    }
    next.files.sort((a, b) => a.stamp.size - b.stamp.size);
    // A write through a hard link in another folder raises no event.
    this.last = { ...next, tree, isWatched: !hasHardLinks && next.unreadable.length === 0 };
    return next;
  }

  /** Those of the files that must be read to tell whether they hold any of the words. */
  mayHold(files: OtherFile[], words: Needle[]): Set<OtherFile> {
    const seen = words.filter(({ hashes }) => this.seen.hasAll(hashes));
    return new Set(files.filter((file) => !file.lacks(seen)));
  }

  /** A file that an answer quotes is looked at itself, whatever the watcher says. */
  lines(file: OtherFile): Lines {
    const known = this.texts.get(file);
    if (known && isUnchanged(file.stamp, lstatSync(file.absolute))) return known;
    const lines = new Lines(decodeText(readRegularFile(file.absolute, { maxBytes: LIMITS.fileBytes }).bytes));
    this.texts.set(file, lines);
    return lines;
  }
}
