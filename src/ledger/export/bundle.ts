// A bundle: one text file that proves a session offline, and shows nothing of any other. docs/ledger-format.md
// specifies it.
import { LRUCache } from 'lru-cache';
import { remember } from '../../platform/collections.ts';
import { bufferOf, type Database } from '../../platform/sqlite.ts';
import type { VerifyResult } from '../../protocol/ledger-results.ts';
import { Problem } from '../../protocol/problem.ts';
import { inert } from '../../protocol/render/words.ts';
import { Audit, parseHeader } from '../audit.ts';
import type { Header } from '../header.ts';
import { BadProof } from '../proof/bad-proof.ts';
import { decodeBase64 } from '../proof/base64.ts';
import { openCheckpoint, type TreeHead, tidyNote } from '../proof/checkpoint.ts';
import { inclusionProof, leafHash, provesInclusion } from '../proof/merkle.ts';
import { type EventRow, positions, rowAt } from '../store/events.ts';
import type { SessionRow } from '../store/sessions.ts';
import { subtreesOf } from '../store/tree.ts';

const FIRST_LINE = 'candor bundle 1';
const NODES_KEPT = 10_000;

export function bundledPositions(db: Database, { key }: SessionRow): number[] {
  return positions(db, 'SELECT position FROM listing WHERE session = ? ORDER BY position', key);
}

/** Hashed bytes travel as JSON strings, which no change of line ends or encoding disturbs. */
export function* bundleOf(
  db: Database,
  events: number[],
  { note, size }: { note: string; size: number },
): Generator<string> {
  const stored = subtreesOf(db);
  const nodes = new LRUCache<string, Buffer>({ max: NODES_KEPT });
  const subtree: typeof stored = (level, index) => remember(nodes, `${level} ${index}`, () => stored(level, index));
  yield `${FIRST_LINE}\n`;
  for (const position of events) {
    const { header, salt, body } = rowAt(db, position) as EventRow;
    const line = {
      header: bufferOf(header).toString(),
      salt: salt && bufferOf(salt).toString('hex'),
      content: body && bufferOf(body).toString(),
      proof: inclusionProof(position, size, subtree).map((hash) => hash.toString('base64')),
    };
    yield `${inert(JSON.stringify(line))}\n`;
  }
  yield `\n${note}`;
}

interface Entry {
  leaf: Buffer;
  header: Header;
  salt: Buffer | null;
  body: Buffer | null;
  proof: Buffer[];
}

function entryOf(line: string, number: number): Entry {
  const fault = new BadProof(`line ${number} is not an event`);
  let fields: Record<string, unknown>;
  try {
    fields = { ...JSON.parse(line) };
  } catch (error) {
    throw error instanceof SyntaxError ? fault : error;
  }
  const { header: text, salt, content, proof, ...unknown } = fields;
  const isText = (value: unknown): value is string => typeof value === 'string' && !/\p{Cs}/u.test(value);
  const hasContent = isText(content) && isText(salt) && /^[0-9a-f]{32}$/.test(salt);
  const isWhole = (hasContent || (content === null && salt === null)) && Object.keys(unknown).length === 0;
  const header = isText(text) && parseHeader(Buffer.from(text));
  if (!header || !isWhole || !Array.isArray(proof) || !proof.every(isText)) throw fault;
  return {
    leaf: leafHash(Buffer.from(text)),
    header,
    salt: hasContent ? Buffer.from(salt, 'hex') : null,
    body: hasContent ? Buffer.from(content) : null,
    proof: proof.map((hash) => decodeBase64(hash, `a hash of the proof on line ${number}`)),
  };
}

/** Gives each event, and returns the signed note. */
function* entriesOf(lines: Iterable<string>): Generator<Entry, string> {
  const note: string[] = [];
  let number = 0;
  let hasStarted = false;
  // Mail and editors add blank lines and spaces, so the note is told by its first line, which is not JSON.
  for (const given of lines) {
    const line = given.trim();
    number++;
    if (line === '') continue;
    if (!hasStarted) {
      if (line !== FIRST_LINE) throw new BadProof(`it does not start with "${FIRST_LINE}"`);
      hasStarted = true;
    } else if (note.length === 0 && line.startsWith('{')) yield entryOf(line, number);
    else note.push(line);
  }
  return tidyNote(note.join('\n'));
}

function check(lines: () => Iterable<string>, key: string): VerifyResult {
  const audit = new Audit();
  const entries = entriesOf(lines());
  let next = entries.next();
  for (; !next.done; next = entries.next()) audit.declare(next.value.header);
  const { size, root }: TreeHead = openCheckpoint(next.value, [key]);

  const result: VerifyResult = { events: 0, anchored: true, erased: 0 };
  for (const { leaf, header, salt, body, proof } of entriesOf(lines())) {
    const id = leaf.toString('hex');
    result.session ??= header.session;
    let fault: string | undefined;
    if (!provesInclusion({ leaf, index: header.position, size, proof, root })) fault = 'is not in the signed tree';
    else if (header.session !== result.session) fault = 'is of another session';
    fault ??= audit.faultOf(id, header, salt, body);
    if (fault) throw new BadProof(`event ${id} at position ${header.position} ${fault}`);
    result.events++;
    if (!body) result.erased++;
  }
  if (result.events === 0) throw new BadProof('it holds no event');
  return result;
}

/** `lines` reads the file, and is called twice: erasures are declared after the events that they account for. */
export function verifyBundle(lines: () => Iterable<string>, key: string): VerifyResult {
  try {
    return check(lines, key);
  } catch (error) {
    if (!(error instanceof BadProof)) throw error;
    throw new Problem('ledger-tampered', {
      cause: `The bundle does not verify: ${error.message}.`,
      remedy: "Check that the key is its ledger's, and ask for the bundle again.",
    });
  }
}
