// The rules that hold between an event's header, its content and its session, for a ledger and a bundle alike.
import { append } from '../platform/collections.ts';
import { destroyedBy, digestOf, FORMAT_VERSION, type Header, type Run } from './header.ts';

/** Undefined if the bytes are no header at all. */
export function parseHeader(bytes: Buffer): Header | undefined {
  try {
    const header: Partial<Header> | null = JSON.parse(bytes.toString());
    const { session, position, erases = [] } = header ?? {};
    const hasRuns = Array.isArray(erases) && erases.every((run) => Array.isArray(run) && run.length === 2);
    return typeof session === 'string' && Number.isSafeInteger(position) && hasRuns ? (header as Header) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export class Audit {
  private readonly last = new Map<string, string>();
  private readonly erased = new Map<string, Run[]>();
  private readonly superseded = new Set<string>();

  /** Every header that accounts for destroyed content must be declared before any event is checked. */
  declare(header: Header): void {
    const { session, position, supersedes } = header;
    for (const [from, to] of destroyedBy(header)) append(this.erased, session, [from, Math.min(to, position - 1)]);
    if (supersedes !== undefined) this.superseded.add(`${supersedes} ${session}`);
  }

  /** Why an event should have no content, if it should have none. */
  fateOf({ session, position }: Header): 'superseded' | 'erased' | undefined {
    if (!this.erased.get(session)?.some(([from, to]) => from <= position && position <= to)) return undefined;
    return this.superseded.has(`${position} ${session}`) ? 'superseded' : 'erased';
  }

  lastIn(session: string): string | null {
    return this.last.get(session) ?? null;
  }

  /** What is wrong with the next event, if anything. */
  faultOf(id: string, header: Header, salt: Uint8Array | null, body: Uint8Array | null): string | undefined {
    if (header.v !== FORMAT_VERSION) return `has a header of version ${header.v}, which this build does not know`;
    if (header.previous !== this.lastIn(header.session)) return 'does not follow the previous event of its session';
    this.last.set(header.session, id);
    const fate = this.fateOf(header);
    if (!salt || !body) return fate ? undefined : 'has lost its content, and no erasure accounts for that';
    if (fate) return `still has its content, though it was ${fate}`;
    return digestOf(salt, body) === header.content ? undefined : 'has content that is not what was recorded';
  }
}
