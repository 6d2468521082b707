// The fixed limits. docs/receipts.md states them for users; the adjustable ones are in config.ts.
const MIB = 1024 * 1024;

export const LIMITS = {
  /** A larger source file is not parsed. */
  fileBytes: 16 * MIB,
  /** A larger one is not even searched for a name, so it is a gap of every answer. */
  searchedFileBytes: 256 * MIB,
  argumentCharacters: 8192,
  requestBytes: MIB,
  /** `grep` refuses a pattern that matches more lines, and no more mentions are collected. */
  matches: 100_000,
  /** Items on a page, unless the caller says otherwise. */
  pageItems: 100,
  /** Characters in an MCP answer, unless the caller says otherwise. */
  mcpCharacters: 2000,
  /** Characters kept of a line or a signature in a result. */
  lineCharacters: 200,
  gapsListed: 20,
  /** Mentions in a result unless all are asked for, and how much source is read to find them. */
  mentionsListed: 5,
  mentionBytes: 64 * MIB,
  /** How far `impact` goes by default, how many definitions it follows, and how many changed files it takes. */
  impactDepth: 3,
  impactDefinitions: 500,
  changedFiles: 1000,
  /** How many definitions `why` takes for one symbol, and how much of a prompt it repeats. */
  whyDefinitions: 100,
  promptCharacters: 4000,
  /** Of a session, source, channel, chat or message. */
  idCharacters: 256,
  /** A chat message's id is remembered at least this long. */
  redeliveryDays: 7,
  /** A longer line of a transcript or spool is quarantined, and longer text for `log` is refused. */
  recordBytes: 64 * MIB,
  /** A larger export must go to a file. */
  exportCharacters: 200 * MIB,
} as const;

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
