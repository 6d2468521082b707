// Plays a file's edits in order, so that each earlier passage knows which of its lines a later edit took out.
import { append } from '../../platform/collections.ts';
import { isSolid, type Line, lineOf, Subject } from './lines.ts';
import { type Edit, type Passage, passagesOf, type Written } from './passages.ts';
import { type Credits, creditRuns } from './runs.ts';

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

  /** What the edit before took out and put nothing in place of, and the added lines among that. */
  private cut: { edit?: Edit; lines: Line[]; replaced: Written[] } = { lines: [], replaced: [] };

  play(edit: Edit, order: number): void {
    const cut = this.cut.edit?.session === edit.session ? this.cut : { lines: [], replaced: [] };
    const own = passagesOf(edit, order, cut.lines).flatMap((passage) => [...this.widened(passage), passage]);
    const { change } = edit.data;
    const isRewrite = change === 'create' && cut.edit?.data.change === 'delete';
    const pasted = new Set(
      own.flatMap(({ lines }) => lines.flatMap(({ role, key }) => (role === 'context' ? key : []))),
    );
    for (const line of cut.replaced) if (isRewrite || pasted.has(line.key)) line.role = 'added';

    const isCut = ({ lines }: Passage): boolean => !lines.some((line) => line.role === 'added' && isSolid(line));
    this.cut = { edit, lines: own.filter(isCut).flatMap(({ earlier }) => earlier.removed), replaced: [] };
    if (change === 'delete') this.cut.replaced = this.overwrite(edit, own);
    else if (isRewrite || change === 'write') this.overwrite(edit, own);
    else
      for (const passage of own) {
        const replaced = this.change(passage);
        if (isCut(passage)) this.cut.replaced = this.cut.replaced.concat(replaced);
      }
    for (const passage of own) {
      const solid = passage.lines.filter(isSolid);
      for (const [at, { key, role }] of solid.entries())
        if (role === 'added') append(this.standing, key, { edit, solid, at });
      this.passages.push(passage);
    }
  }

  /** A replacement within one line, applied to each line that is known to have held the old text. */
  private widened(passage: Passage): Passage[] {
    const { lines, earlier, isFragment } = passage;
    const [[now], [old]] = [lines, earlier.removed];
    if (!isFragment || lines.length + earlier.removed.length !== 2 || !old?.key || now?.role !== 'added') return [];
    const isStanding = ({ solid, at }: Standing): boolean => solid[at]?.role === 'added';
    return [...this.standing]
      .filter(([key]) => key !== old.key && key.includes(old.key))
      .flatMap(([key, places]) => places.filter(isStanding).map(() => key))
      .map((key) => ({
        ...passage,
        isFragment: false,
        lines: [{ ...lineOf(key.replaceAll(old.key, () => now.key)), role: 'added' }],
        earlier: { ...earlier, removed: [lineOf(key)] },
      }));
  }

  /**
   * A whole new text, of which nothing says what was there before. What earlier edits had put there stays theirs.
   * Returns the lines that it replaced.
   */
  private overwrite(edit: Edit, own: Passage[]): Written[] {
    const lines = own.flatMap((passage) => passage.lines);
    const earlier = this.passages.filter((passage) => overrules(edit, passage.edit));
    const credits: Credits = [];
    const peers = earlier.filter((passage) => overrules(passage.edit, edit));
    creditRuns(new Subject(lines), peers, 'added', credits);
    const kept = new Set(credits.map((credit) => credit?.line));
    for (const [at, line] of lines.entries()) if (credits[at]) line.role = 'context';
    const lost = earlier.flatMap((passage) => passage.lines.filter((line) => line.role === 'added' && !kept.has(line)));
    for (const line of lost) line.role = 'replaced';
    return lost;
  }

  /** Returns the lines that it replaced. */
  private change({ edit, earlier }: Passage): Written[] {
    const [before, removed] = [earlier.before.filter(isSolid), earlier.removed.filter(isSolid)];
    const old = [...before, ...removed, ...earlier.after.filter(isSolid)];
    const previous = removed.length === 0 ? this.find(edit, old, before.length - 1) : undefined;
    if (previous) previous.isCutAfter = true;
    return removed.flatMap((_, step) => {
      const line = this.find(edit, old, before.length + step);
      if (line) line.role = 'replaced';
      return line ?? [];
    });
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
