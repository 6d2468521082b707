import { type ParserOptions, type Program, parseSync, rawTransferSupported } from 'oxc-parser';

export interface Parsed {
  /** Missing when the parser gave up. */
  program: Program | undefined;
  comments: { start: number; end: number }[];
  /** The offset of the error at which the parser gave up. */
  errorAt: number;
}

const LANGS: Record<string, ParserOptions['lang']> = { js: 'jsx', ts: 'ts', tsx: 'tsx', dts: 'dts' };

let rawTransfer = rawTransferSupported();

/** Errors that the parser recovers from, such as a stray `return`, cost no facts and are not reported. */
export function parse(text: string, dialect: string): Parsed {
  const result = run(text, { lang: LANGS[dialect], sourceType: 'unambiguous', preserveParens: false });
  const { program, errors, comments } = result;
  const gaveUp = errors.length > 0 && program.body.length === 0;
  const errorAt = errors.at(-1)?.labels[0]?.start ?? text.length;
  return { program: gaveUp ? undefined : program, comments, errorAt };
}

function run(text: string, options: ParserOptions): ReturnType<typeof parseSync> {
  if (rawTransfer) {
    try {
      return parseSync('source', text, { ...options, rawTransfer });
    } catch (error) {
      if (error instanceof RangeError && error.message.includes('stack')) throw error;
      // Raw transfer reserves gigabytes of address space, which a limit may deny. The default mode is slower.
      rawTransfer = false;
    }
  }
  return parseSync('source', text, options);
}
