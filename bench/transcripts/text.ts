// Seeded text for generated transcripts: real source code, so that the scanner and the search index meet real words.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../random.ts';

export class Text extends Random {
  private readonly lines: string[];
  private readonly comments: string[];

  constructor(corpus: string, seed: number) {
    super(seed);
    const names = readdirSync(corpus, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
    this.lines = names.sort().flatMap((name) => readFileSync(join(corpus, name), 'utf8').split('\n'));
    this.comments = this.lines.flatMap((line) => /^\s*\* ([A-Za-z].{30,})/.exec(line)?.[1] ?? []);
  }

  hex(length: number): string {
    return Array.from({ length }, () => this.below(16).toString(16)).join('');
  }

  uuid(): string {
    return [8, 4, 4, 4, 12].map((length) => this.hex(length)).join('-');
  }

  /** Each piece has a word that no other has, so the vocabulary grows with the text, as real vocabularies do. */
  code(lines: number): string {
    return `${this.pick(this.lines, lines).join('\n')}\nconst v${this.hex(8)} = 1\n`;
  }

  prose(lines: number): string {
    return this.pick(this.comments, lines).join(' ');
  }

  private pick(from: string[], count: number): string[] {
    const start = this.below(from.length - count);
    return from.slice(start, start + count);
  }
}
