// Collects the sites of `refs`, `callers` and `callees` into a result.
import { clip, compareText } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Paging, paginate, withItems } from '../../protocol/paging.ts';
import type { Site, SitesResult } from '../../protocol/results.ts';
import { nameOf, qualifiedName, type Use } from '../facts/facts.ts';
import type { Def, Unit } from '../resolve/referents.ts';
import type { Confidence } from '../resolve/verdict.ts';
import { byPlace } from './definitions.ts';
import type { Filter } from './filters.ts';
import type { View } from './view.ts';

const NOWHERE = { path: '', line: 0 };

/** A line as shown in a result. Of a long one, the part around `column`. */
export function excerpt(line: string, column: number): string {
  const from = line.length > LIMITS.lineCharacters ? Math.max(0, column - LIMITS.lineCharacters / 4) : 0;
  const isCut = line.slice(0, from).trim() !== '';
  return clip(
    `${isCut ? '…' : ''}${line
      .slice(from)
      .replace(/^[\udc00-\udfff]/, '')
      .trim()}`,
    LIMITS.lineCharacters,
  );
}

export class Sites {
  private readonly sites = new Map<string, Omit<Site, 'text'>>();

  constructor(private readonly view: View) {}

  /** Uses of one target on one line are one site, as sure as the surest of them. */
  add({ path }: Unit, use: Use, confidence: Confidence, def: Def | undefined): void {
    this.view.headroom.check();
    const { line } = use;
    const name = nameOf(use.expr) ?? '';
    const target = def ? { path: def.unit.path, line: def.symbol.line } : null;
    const key = [path, line, target?.path, target?.line, def?.symbol.name ?? name].join('\0');
    const known = this.sites.get(key);
    if (known && (known.confidence === 'certain' || confidence === 'possible')) return;
    this.sites.set(key, {
      path,
      line,
      within: use.within ? qualifiedName(use.within) : null,
      name,
      confidence,
      target,
    });
  }

  /** The certain sites first, so that a list cut short keeps them. */
  result(definitions: number, paging: Paging, filter?: Filter): SitesResult {
    const all = [...this.sites.values()].sort(
      (a, b) =>
        compareText(a.confidence, b.confidence) ||
        byPlace(a, b) ||
        compareText(a.name, b.name) ||
        byPlace(a.target ?? NOWHERE, b.target ?? NOWHERE),
    );
    const sites = filter?.apply(all) ?? all;
    const page = withItems(filter?.page(sites, paging) ?? paginate(sites, paging), ({ path, line, ...rest }): Site => {
      const text = this.view.lines(path).slice(line);
      return { path, line, text: excerpt(text, text.indexOf(rest.name)), ...rest };
    });
    return { ...page, certain: sites.filter(({ confidence }) => confidence === 'certain').length, definitions };
  }
}
