// Plays a file's edits in order, so that each earlier passage knows which of its lines a later edit took out.
import { append } from '../../platform/collections.ts';
import { isSolid, type Line, Subject } from './lines.ts';
import { type Edit, type Passage, passagesOf, type Written } from './passages.ts';
import { type Credit, creditRuns } from './runs.ts';

interface Standing {
  edit: Edit;
  solid: Written[];
  at: number;
}

const NEIGHBOURS = 3;
/** Of a line that was added again and again, the latest are looked at. */
const MOST_CANDIDATES = 64;

/** An edit that may belong to another project takes nothing from one that is sure. */
const overrules = (later: Edit, earlier: Edit): boolean => !later.doubt || earlier.doubt !== undefined;

class Succession {
  readonly passages: Passage[] = [];
  private readonly standing = new Map<string, Standing[]>();

  play(edit: Edit, order: number): void {
    const own = passagesOf(edit, order);
    const { change } = edit.data;
    if (change === 'write' || change === 'delete') this.overwrite(edit, own);
    else for (const passage of own) this.change(passage);
    for (const passage of own) {
      const solid = passage.lines.filter(isSolid);
      for (const [at, { key, role }] of solid.entries())
        if (role === 'added') append(this.standing, key, { edit, solid, at });
      this.passages.push(passage);
    }
  }

  /** A whole new text, of which nothing says what was there before. What earlier edits had put there stays theirs. */
  private overwrite(edit: Edit, own: Passage[]): void {
    const lines = own.flatMap((passage) => passage.lines);
    const earlier = this.passages.filter((passage) => overrules(edit, passage.edit));
    const credits: (Credit | undefined)[] = [];
    creditRuns(new Subject(lines), earlier, 'added', credits);
    const kept = new Set(credits.map((credit) => credit?.line));
    for (const [at, line] of lines.entries()) if (credits[at]) line.role = 'context';
    for (const passage of earlier)
      for (const line of passage.lines) if (line.role === 'added' && !kept.has(line)) line.role = 'replaced';
  }

  private change({ edit, earlier }: Passage): void {
    const [before, removed] = [earlier.before.filter(isSolid), earlier.removed.filter(isSolid)];
    const old = [...before, ...removed, ...earlier.after.filter(isSolid)];
    const previous = removed.length === 0 ? this.find(edit, old, before.length - 1) : undefined;
    if (previous) previous.isCutAfter = true;
    for (let at = before.length; at < before.length + removed.length; at++) {
      const line = this.find(edit, old, at);
      if (line) line.role = 'replaced';
    }
  }

  /** The added line that `old[at]` was: the one whose neighbours agree best, and of those the latest. */
  private find(edit: Edit, old: Line[], at: number): Written | undefined {
    const candidates = (this.standing.get(old[at]?.key ?? '') ?? [])
      .slice(-MOST_CANDIDATES)
      .filter((each) => each.solid[each.at]?.role === 'added' && overrules(edit, each.edit));
    const around = (lines: Line[], middle: number): string[][] =>
      [
        lines.slice(Math.max(0, middle - NEIGHBOURS), middle).reverse(),
        lines.slice(middle + 1, middle + 1 + NEIGHBOURS),
      ].map((side) => side.map(({ key }) => key));
    const wanted = around(old, at);
    let best: { line?: Written; score: number } = { score: 0 };
    for (const { solid, at: index } of candidates) {
      const scores = around(solid, index).flatMap((side, which) =>
        side.map((key, step) => (wanted[which]?.[step] === key ? 2 : Number(wanted[which]?.includes(key)))),
      );
      const score = scores.reduce((sum, each) => sum + each, 0);
      const isAlone = old.length === 1 || solid.length === 1;
      if (score >= best.score && (score > 0 || isAlone)) best = { line: solid[index], score };
    }
    return best.line;
  }
}

/** `edits` are oldest first. */
export function passagesAfter(edits: Edit[]): Passage[] {
  const succession = new Succession();
  for (const [order, edit] of edits.entries()) succession.play(edit, order);
  return succession.passages;
}
