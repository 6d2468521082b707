// Checks a whole store: each machine's hashes and signatures, and that what answers questions follows from its events.
import { isDeepStrictEqual } from 'node:util';
import { remember } from '../../../platform/collections.ts';
import { clip } from '../../../platform/text.ts';
import type { VerifiedMachine, VerifyResult } from '../../../protocol/ledger-results.ts';
import { Problem, toFailure } from '../../../protocol/problem.ts';
import { counted } from '../../../protocol/render/words.ts';
import { Audit, parseHeader } from '../../audit.ts';
import type { Header } from '../../header.ts';
import { BadProof } from '../../proof/bad-proof.ts';
import { openCheckpoint, parseCheckpoint, type TreeHead } from '../../proof/checkpoint.ts';
import { Frontier, leafHash } from '../../proof/merkle.ts';
import { addToSummary, emptySummary, type Summary } from '../../store/sessions.ts';
import { DERIVATION, factsOf, wordsOf } from '../derived.ts';
import type { Machine } from '../machines.ts';
import { type Asking, IS_ERASED, noteUnreadable } from './asking.ts';
import type { SessionRow } from './sessions.ts';

const PAGE_EVENTS = 500;

interface Row {
  position: number;
  id: Buffer;
  header: Buffer;
  /** The columns that repeat the header, of the event and of its content. */
  listed: unknown[];
  copied: unknown[];
  salt: Buffer | null;
  body: Buffer | null;
  facts: unknown;
  words: string | null;
  derivation: string | null;
  isErased: boolean;
  wasSent: boolean;
}

function storeTampered({ name }: Machine, what: string): Problem {
  return new Problem('ledger-tampered', {
    cause: `In the store, on machine ${name}: ${what}.`,
    remedy: "Do not rely on it. Tell the store's administrator, and compare it with that machine's own ledger.",
  });
}

/** An erasure reaches the copies of an event on its owner's other machines, whose own headers do not account for it. */
interface Erasures {
  accounted: Set<string>;
  unaccounted: { id: string; machine: Machine; problem: Problem }[];
}

class MachineVerifier {
  private readonly audit = new Audit();
  private readonly tree = new Frontier();
  private readonly slots = new Map<number, number>();
  private readonly sessions = new Map<string, { summary: Summary; agent: string; isSourced: boolean }>();
  private erased = 0;
  private withheld = 0;
  /** Events whose words or facts are not what this build derives, and were derived by other rules. */
  private derivedOtherwise = 0;

  constructor(
    private readonly asking: Asking,
    private readonly machine: Machine,
    private readonly erasures: Erasures,
  ) {}

  async verify(anchor: TreeHead | undefined, onEvents: (count: number) => void): Promise<VerifiedMachine> {
    const { store } = this.asking;
    const { key, name, owner, size, verifiers, pushedAt } = this.machine;
    if (anchor && anchor.size > size)
      throw new Problem('ledger-tampered', {
        cause: `The checkpoint is of ${counted(anchor.size, 'event')}, and the store has ${size} from ${name}.`,
        remedy:
          'If that machine has not pushed since the checkpoint was made, push it. If it has, the store has lost events.',
      });
    const heads = [...(await this.checkpoints()), ...(anchor ? [anchor] : [])].sort((a, b) => b.size - a.size);
    const declaring = await store.all<{ header: Buffer }>(
      `SELECT header FROM candor.events WHERE machine = $1 AND (supersedes IS NOT NULL OR position('"erases":' IN header) > 0)`,
      key,
    );
    for (const header of declaring.flatMap((row) => parseHeader(row.header) ?? [])) this.audit.declare(header);
    const checkHeads = (): void => {
      while (heads.at(-1)?.size === this.tree.size)
        if (!heads.pop()?.root.equals(this.tree.root()))
          this.fail(`the first ${this.tree.size} events are not those that a checkpoint vouches for`);
    };
    checkHeads();
    for (let rows = await this.nextRows(); rows.length > 0; rows = await this.nextRows()) {
      for (const row of rows) {
        this.check(row);
        checkHeads();
      }
      onEvents(rows.length);
    }
    if (heads.length > 0) this.fail(`the event at position ${this.tree.size} is missing`);
    if (this.tree.size > size) this.fail(`no checkpoint vouches for the event at position ${size}`);
    await this.checkSessions();
    const { erased, withheld, derivedOtherwise } = this;
    if (derivedOtherwise > 0)
      this.asking.remarks.gaps.push({
        path: store.name,
        why: `the index of ${counted(derivedOtherwise, 'event')} of ${name} was made by another version of Candor or Node, and differs from this one's`,
      });
    return {
      name,
      owner,
      key: verifiers.at(-1) ?? '',
      events: size,
      erased,
      withheld,
      pushedAt: pushedAt.toISOString(),
    };
  }

  private fail(what: string): never {
    throw storeTampered(this.machine, what);
  }

  private async checkpoints(): Promise<TreeHead[]> {
    const sql = 'SELECT size, note FROM candor.checkpoints WHERE machine = $1';
    const rows = await this.asking.store.all<{ size: number; note: string }>(sql, this.machine.key);
    if (rows.length === 0) this.fail('there is no checkpoint');
    return rows.map(({ size, note }) => {
      try {
        const head = openCheckpoint(note, this.machine.verifiers);
        return head.size === size ? head : this.fail(`the checkpoint of size ${head.size} is filed as of size ${size}`);
      } catch (error) {
        if (!(error instanceof BadProof)) throw error;
        return this.fail(`the checkpoint of size ${size} is not signed by its pinned key: ${error.message}`);
      }
    });
  }

  private nextRows(): Promise<Row[]> {
    return this.asking.store.all<Row>(
      `SELECT position, id, header, salt, body, facts, words, ${IS_ERASED} AS "isErased",
         json_build_array(e.session, e.kind, e.time, e.slot, detection, supersedes) AS listed,
         json_build_array(c.session, c.kind, c.time, c.slot) AS copied,
         (SELECT derivation FROM candor.deliveries WHERE number = c.delivery),
         body IS NULL AND position <@ (
           SELECT coalesce(range_agg(positions), '{}') FROM candor.deliveries WHERE machine = $1) AS "wasSent"
       FROM (SELECT * FROM candor.events WHERE machine = $1 AND position >= $2 ORDER BY position LIMIT ${PAGE_EVENTS}) e
         LEFT JOIN LATERAL (
           SELECT session, kind, time, slot, delivery, salt, body, facts, words FROM candor.contents c
           WHERE (c.machine, c.position) = (e.machine, e.position) LIMIT 1
         ) c ON true
       ORDER BY position`,
      this.machine.key,
      this.tree.size,
    );
  }

  private check(row: Row): void {
    const position = this.tree.size;
    if (row.position !== position) this.fail(`the event at position ${position} is missing`);
    const id = row.id.toString('hex');
    const fault = this.faultOf(row, id);
    if (fault) this.fail(`event ${id} at position ${position} ${fault}`);
    this.tree.append(row.id);
  }

  private faultOf(row: Row, id: string): string | undefined {
    const { salt, body, isErased, wasSent } = row;
    const header = parseHeader(row.header);
    if (!header || !leafHash(row.header).equals(row.id)) return 'has a header that is not what was recorded';
    if (header.position !== row.position) return `was recorded at position ${header.position}`;
    const isWithheld = !body && !isErased && !(wasSent && this.machine.isReadable);
    const fault = this.audit.faultOf(id, header, salt, body, { mayLackContent: isWithheld || isErased });
    if (fault) return fault;
    const isAccounted = this.audit.fateOf(header) !== undefined;
    if (isAccounted && !isErased) return 'was erased, and the store has not noted that';
    const unaccounted = `event ${id} at position ${row.position} has lost its content, and no erasure accounts for that`;
    if (isAccounted) this.erasures.accounted.add(id);
    else if (isErased)
      this.erasures.unaccounted.push({ id, machine: this.machine, problem: storeTampered(this.machine, unaccounted) });
    this.erased += Number(isErased);
    this.withheld += Number(isWithheld && !wasSent);
    return this.isListedTruly(row, header) ? undefined : 'is listed or indexed as other than it is';
  }

  private isListedTruly({ listed, copied, body, facts, words, derivation }: Row, header: Header): boolean {
    const { position, session, kind, time, origin, agent, detection, supersedes = null } = header;
    const slot = supersedes === null ? position : (this.slots.get(supersedes) ?? supersedes);
    const tally = remember(this.sessions, session, () => ({ summary: emptySummary(), agent, isSourced: false }));
    if (supersedes === null) addToSummary(tally.summary, header, undefined);
    else this.slots.set(position, slot);
    if (origin === 'source' && !tally.isSourced) Object.assign(tally, { agent, isSourced: true });
    const shared = [session, kind, Date.parse(time), slot];
    if (!isDeepStrictEqual(listed, [...shared, detection, supersedes])) return false;
    if (!body) return true;
    if (!isDeepStrictEqual(copied, shared)) return false;
    const content = JSON.parse(body.toString());
    if (isDeepStrictEqual([facts, words], [JSON.parse(factsOf(header, content)), wordsOf(header, content)]))
      return true;
    if (derivation === null || derivation === DERIVATION) return false;
    this.derivedOtherwise++;
    return true;
  }

  private async checkSessions(): Promise<void> {
    const sql = 'SELECT * FROM candor.sessions WHERE machine = $1';
    const rows = new Map((await this.asking.store.all<SessionRow>(sql, this.machine.key)).map((row) => [row.id, row]));
    for (const id of new Set([...rows.keys(), ...this.sessions.keys()])) {
      const [row, { summary, agent } = {}] = [rows.get(id), this.sessions.get(id)];
      const stored = row && [row.agent, row.started, row.ended, row.events, row.prompts, row.tool_calls, row.edits];
      const times = [summary?.startedAt, summary?.endedAt].map((time) => Date.parse(time ?? ''));
      if (
        !isDeepStrictEqual(stored, [
          agent,
          ...times,
          summary?.events,
          summary?.prompts,
          summary?.toolCalls,
          summary?.edits,
        ])
      )
        this.fail(`the summary of session ${id} does not follow from its events`);
    }
  }
}

/** The machine that signed a checkpoint which was kept elsewhere. */
function anchorOf({ machines }: Asking, note: string): { machine: Machine; head: TreeHead } {
  const { origin } = parseCheckpoint(note);
  const machine = [...machines.values()].find(({ verifiers }) => verifiers.some((key) => key.startsWith(`${origin}+`)));
  try {
    return { machine: machine as Machine, head: openCheckpoint(note, machine?.verifiers ?? []) };
  } catch (error) {
    if (!(error instanceof BadProof)) throw error;
    throw new Problem('ledger-tampered', {
      cause: `The checkpoint is of no machine in the store: ${error.message}.`,
      remedy: 'Check that it is of a machine that pushes to this store. If it is, do not rely on the store.',
    });
  }
}

/** What a machine has pushed stays, so its fault must not hide the state of the others for good. */
function failureOf(faults: Map<Machine, Problem>, machines: number): Problem {
  const { cause, remedy } = toFailure([...faults.values()][0]);
  const [, ...others] = [...faults.keys()].map(({ name }) => name);
  const also = others.length > 0 ? ` Also at fault: ${clip(others.join(', '), 1000)}.` : '';
  const sound = machines > faults.size ? ` ${counted(machines - faults.size, 'other machine')} verified.` : '';
  return new Problem('ledger-tampered', { cause: cause + also + sound, remedy });
}

export async function verify(
  asking: Asking,
  note: string | undefined,
  onProgress: (done: number, total: number) => void,
): Promise<VerifyResult> {
  const all = [...asking.machines.values()];
  const anchor = note === undefined ? undefined : anchorOf(asking, note);
  const erasures: Erasures = { accounted: new Set(), unaccounted: [] };
  const faults = new Map<Machine, Problem>();
  const events = all.reduce((sum, { size }) => sum + size, 0);
  const machines: VerifiedMachine[] = [];
  let done = 0;
  noteUnreadable(asking);
  for (const machine of all) {
    const verifier = new MachineVerifier(asking, machine, erasures);
    const onEvents = (count: number): void => {
      done += count;
      onProgress(done, events);
    };
    try {
      machines.push(await verifier.verify(anchor?.machine === machine ? anchor.head : undefined, onEvents));
    } catch (error) {
      if (!(error instanceof Problem && error.code === 'ledger-tampered')) throw error;
      faults.set(machine, error);
    }
  }
  for (const { id, machine, problem } of erasures.unaccounted)
    if (!erasures.accounted.has(id) && !faults.has(machine)) faults.set(machine, problem);
  if (faults.size > 0) throw failureOf(faults, all.length);
  const erased = machines.reduce((sum, each) => sum + each.erased, 0);
  return { events, anchored: true, anchoredEvents: events, erased, machines };
}
