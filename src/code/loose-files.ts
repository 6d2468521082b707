// The definitions of single files, with no tree and no index, for a caller that looks at a few files of many projects.
import type { Definition } from '../protocol/results.ts';
import { Flag, has, qualifiedName } from './facts/facts.ts';
import { unpack } from './facts/unpack.ts';
import { dialectOf, dialectOfScript } from './languages/registry.ts';
import type { Analysis } from './parse/messages.ts';
import { ParserPool } from './parse/pool.ts';

export interface Outline {
  /** `startLine` includes the doc comment. */
  definitions: (Omit<Definition, 'path' | 'signature'> & { startLine: number })[];
  /** Why some may be missing. */
  gap?: string;
}

export class LooseFiles {
  private readonly pool: ParserPool;

  constructor(parseMs: number) {
    this.pool = new ParserPool(() => parseMs);
  }

  /** A file that is not source code has no definitions. */
  async outline(fileName: string, text: string): Promise<Outline> {
    const dialect =
      dialectOf(fileName) ?? (fileName.includes('.') ? undefined : dialectOfScript(text.split('\n', 1)[0] ?? ''));
    if (dialect === undefined) return { definitions: [] };
    const { packed, gap } = await new Promise<Analysis>((done, failed) =>
      this.pool.add({ dialect, size: text.length, read: () => Buffer.from(text), done, failed }, true),
    );
    const definitions = unpack(packed)
      .symbols.filter((symbol) => has(symbol, Flag.definition))
      .map((symbol) => {
        const { name, kind, line, startLine, endLine } = symbol;
        return { name, qualifiedName: qualifiedName(symbol), kind, line, startLine, endLine };
      });
    return { definitions, gap };
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
