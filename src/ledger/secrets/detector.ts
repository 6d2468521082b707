// Runs rules over the strings of a value, and says where they matched. It changes nothing.
import { append } from '../../platform/collections.ts';
import type { Strings } from './json-strings.ts';
import { Keywords } from './keywords.ts';
import { outsideMarkers } from './markers.ts';
import { moveToOriginal, type Reading, readingsOf, unwrappedReadingsOf } from './readings.ts';
import { PRIVATE_KEY_RULE } from './rules/private-key.ts';
import type { Match, Rule } from './rules/rule.ts';
import { NAME_KEYWORDS } from './rules/secret-names.ts';
import { describeIgnore, describeRule } from './rules/user.ts';

export interface Hit extends Match {
  rule: Pick<Rule, 'name' | 'kind'>;
  /** Of the same secret, where it was found before. */
  preview?: string;
}

const REMEMBERED_LENGTH = 120;
const REMEMBERED_TEXTS = 2000;

/** A command line as a program is given it. */
const isArgumentList = (items: string[]): boolean =>
  items.length <= 64 && items.some((item) => /^--?[A-Za-z]\S*$/.test(item)) && /^[\w./-]+$/.test(items[0] ?? '');

export class Detector {
  readonly ruleNames: Set<string>;
  private readonly unconditional: Rule[];
  private readonly byName: Rule[];
  private readonly keywords: Keywords;
  private readonly forProperties: Rule[];
  /** Keys, folders and model names, which come with nearly every subject. */
  private readonly clean = new Set<string>();
  private current: Rule | number | undefined;

  constructor(
    private readonly rules: Rule[],
    private readonly ignore: RegExp[] = [],
  ) {
    this.ruleNames = new Set(rules.map(({ name }) => name));
    this.unconditional = rules.filter(({ keywords }) => keywords === undefined);
    this.byName = rules.filter(({ kind }) => kind === 'name');
    this.keywords = new Keywords(rules.flatMap(({ keywords }) => keywords ?? []));
    this.forProperties = rules.filter(({ findInProperty }) => findInProperty);
  }

  /** The rule or pattern that was running when a search was ended by an error or the time limit. Asking forgets it. */
  takeInterrupted(): string | undefined {
    const { current } = this;
    this.current = undefined;
    return typeof current === 'number' ? describeIgnore(current) : current && describeRule(current.name);
  }

  /** The hits in each string that has any, with those of plainer readings later. */
  hitsIn({ texts, properties }: Strings): Map<string, Hit[]> {
    const hits = new Map<string, Hit[]>();
    for (const text of texts) {
      const isShort = text.length <= REMEMBERED_LENGTH;
      if ((isShort && this.clean.has(text)) || (hits.size > 0 && hits.has(text))) continue;
      for (const reading of readingsOf(text)) {
        const held = this.keywords.foundIn(reading.text);
        this.collect(hits, text, reading, this.search(reading.text, this.rules, held));
        if (!held.has(NAME_KEYWORDS)) continue;
        for (const each of unwrappedReadingsOf(reading))
          this.collect(hits, text, each, this.search(each.text, this.byName));
      }
      if (this.clean.size >= REMEMBERED_TEXTS) this.clean.clear();
      if (isShort && !hits.has(text)) this.clean.add(text);
    }
    for (const [name, value] of properties) {
      for (const rule of this.forProperties) {
        this.current = rule;
        const match = rule.findInProperty?.(name, value);
        if (match && !this.isIgnored(match)) append(hits, value, { ...match, rule });
      }
    }
    this.current = undefined;
    return hits;
  }

  /**
   * Private keys in arrays of lines, as in a patch, and passwords in arrays of arguments. Their spans are in no string;
   * their parts are.
   */
  hitsAcross({ lists }: Strings): Hit[] {
    return lists.flatMap((items) => {
      if (items.some((line) => line.includes('PRIVATE KEY'))) return this.search(items.join('\n'), [PRIVATE_KEY_RULE]);
      if (!isArgumentList(items)) return [];
      const line = items.filter((item) => !/\s/.test(item)).join(' ');
      return outsideMarkers(line, this.search(line, this.rules), this.ruleNames);
    });
  }

  private collect(hits: Map<string, Hit[]>, original: string, reading: Reading, found: Hit[]): void {
    moveToOriginal(reading, found);
    for (const hit of found) append(hits, original, hit);
  }

  private search(text: string, rules: Rule[], held = this.keywords.foundIn(text)): Hit[] {
    const hits: Hit[] = [];
    for (const rule of held.size === 0 && rules === this.rules ? this.unconditional : rules) {
      const starts = rule.keywords === undefined ? [] : held.get(rule.keywords);
      if (!starts) continue;
      this.current = rule;
      for (const match of rule.find(text, starts)) if (!this.isIgnored(match)) hits.push({ ...match, rule });
    }
    this.current = undefined;
    return hits;
  }

  isIgnored({ secret, context }: Match): boolean {
    const isFound = this.ignore.some((pattern, index) => {
      this.current = index;
      return pattern.test(secret) || pattern.test(context);
    });
    this.current = undefined;
    return isFound;
  }
}
