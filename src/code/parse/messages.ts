// What passes between the index and its parser processes.

export interface ParseRequest {
  bytes: Uint8Array;
  dialect: string;
  /** Set after a parser failed on this file: only its words are wanted, with this as the gap. */
  failure?: string;
}

/** A file's facts, ready to store. */
export interface Analysis {
  packed: Uint8Array;
  terms: string;
  gap: string | undefined;
  /** Whether the parser crashed or ran out of time, which another try might not. */
  failed: boolean;
}

export type ParserMessage = { ready: string } | { analysis: Analysis } | { unavailable: string };
