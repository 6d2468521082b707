// The rules that hold between an event's header, its content and its session, for a ledger and a bundle alike.
import { isDeepStrictEqual } from 'node:util';
import { append } from '../platform/collections.ts';
import { digestOf, FORMAT_VERSION, type Header, type Run, SALT_BYTES } from './header.ts';

/** What a superseding event takes over. A rescan can change what was kept of an event, and not what it was. */
const INHERITED = ['kind', 'time', 'origin', 'agent', 'source', 'capture'] as const;

/** Undefined if the bytes are no header at all. */
export function parseHeader(bytes: Buffer): Header | undefined {
  try {
    const header: Partial<Header> | null = JSON.parse(bytes.toString());
    const { session, position, erases = [], supersedes = 0, precedes = 0 } = header ?? {};
    const hasRuns = Array.isArray(erases) && erases.every((run) => Array.isArray(run) && run.length === 2);
    const isWhole = typeof session === 'string' && hasRuns;
    return isWhole && [position, supersedes, precedes, ...erases.flat()].every(Number.isSafeInteger)
      ? (header as Header)
      : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

const isIn = (runs: Map<string, Run[]>, { session, position }: Header): boolean =>
  runs.get(session)?.some(([from, to]) => from <= position && position <= to) ?? false;

export class Audit {
  private readonly last = new Map<string, string>();
  private readonly erased = new Map<string, Run[]>();
  private readonly retracted = new Map<string, Run[]>();
  /** By the position that each replaces. */
  private readonly successors = new Map<number, Header>();
  /** The positions of those whose predecessor has been met, and is the same event. */
  private readonly rightful = new Set<number>();

  /** Every header that accounts for destroyed content must be declared before any event is checked. */
  declare(header: Header): void {
    const { session, erases = [], retracts, supersedes } = header;
    for (const run of erases) append(retracts ? this.retracted : this.erased, session, run);
    if (supersedes !== undefined) this.successors.set(supersedes, header);
  }

  /** Why an event should have no content, if it should have none. */
  fateOf(header: Header): 'superseded' | 'erased' | undefined {
    const { session, position } = header;
    if (this.successors.get(position)?.session === session || isIn(this.retracted, header)) return 'superseded';
    return isIn(this.erased, header) ? 'erased' : undefined;
  }

  /** The fate of the event's latest version. That is `superseded` only if it was retracted. */
  finalFateOf(header: Header): 'superseded' | 'erased' | undefined {
    const successor = this.successors.get(header.position);
    return successor && successor.position > header.position ? this.finalFateOf(successor) : this.fateOf(header);
  }

  lastIn(session: string): string | null {
    return this.last.get(session) ?? null;
  }

  /** What is wrong with the next event, if anything. */
  faultOf(
    id: string,
    header: Header,
    salt: Uint8Array | null,
    body: Uint8Array | null,
    { mayLackContent = false } = {},
  ): string | undefined {
    if (header.v !== FORMAT_VERSION) return `has a header of version ${header.v}, which this build does not know`;
    // guard: chain-check
    if (header.previous !== this.lastIn(header.session)) return 'does not follow the previous event of its session';
    this.last.set(header.session, id);
    return (
      this.faultOfClaims(header) ?? (mayLackContent && !body ? undefined : this.faultOfContent(header, salt, body))
    );
  }

  private faultOfClaims(header: Header): string | undefined {
    const { position, session, origin, erases, supersedes } = header;
    const successor = this.successors.get(position);
    if (successor?.session === session && INHERITED.every((key) => isDeepStrictEqual(successor[key], header[key])))
      this.rightful.add(successor.position);
    if (supersedes !== undefined && !(supersedes < position && this.rightful.has(position)))
      return 'supersedes what is not an earlier version of itself';
    if (erases && (origin !== 'candor' || erases.some(([, to]) => to >= position)))
      return "erases content, and is not the ledger's own note on earlier events";
    return undefined;
  }

  private faultOfContent(header: Header, salt: Uint8Array | null, body: Uint8Array | null): string | undefined {
    const fate = this.fateOf(header);
    if (!salt || !body) return fate ? undefined : 'has lost its content, and no erasure accounts for that';
    if (fate) return `still has its content, though it was ${fate}`;
    // Without a fixed length, the start of the content could be moved into the salt.
    // guard: content-digest
    const isRecorded = salt.length === SALT_BYTES && digestOf(salt, body) === header.content;
    return isRecorded ? undefined : 'has content that is not what was recorded';
  }
}
