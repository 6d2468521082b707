// Runs rules over the strings of a value, and says where they matched. It changes nothing.
import { append, unique } from '../../platform/collections.ts';
import type { Strings } from './json-strings.ts';
import { Keywords } from './keywords.ts';
import { moveToOriginal, type Reading, readingsOf, unwrappedReadingsOf } from './readings.ts';
import { PRIVATE_KEY_RULE } from './rules/private-key.ts';
import type { Match, Rule } from './rules/rule.ts';
import { describeIgnore, describeRule } from './rules/user.ts';

export interface Hit extends Match {
  rule: Pick<Rule, 'name' | 'kind'>;
}

const REMEMBERED_LENGTH = 120;
const REMEMBERED_TEXTS = 2000;

/** Rules that are tried only on text that holds one of their keywords. */
interface Group {
  kind: Rule['kind'];
  keywords?: string;
  rules: Rule[];
}

/** One group for each kind, so that a common word such as `key` does not set off every vendor's rule. */
function groupsOf(all: Rule[]): Group[] {
  const byKind = new Map<Rule['kind'], Rule[]>();
  for (const rule of all) append(byKind, rule.kind, rule);
  return [...byKind].map(([kind, rules]) => {
    const keywords = unique(rules.map((rule) => rule.keywords));
    return keywords.includes(undefined) ? { kind, rules } : { kind, rules, keywords: keywords.join('|') };
  });
}

export class Detector {
  readonly ruleNames: Set<string>;
  private readonly groups: Group[];
  private readonly keywords: Keywords;
  private readonly forProperties: Rule[];
  /** Keys, folders and model names, which come with nearly every subject. */
  private readonly clean = new Set<string>();
  private current: Rule | number | undefined;

  constructor(
    rules: Rule[],
    private readonly ignore: RegExp[] = [],
  ) {
    this.ruleNames = new Set(rules.map(({ name }) => name));
    this.groups = groupsOf(rules);
    this.keywords = new Keywords(this.groups.map(({ keywords = '' }) => keywords));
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
        this.groups.forEach(({ kind, keywords, rules }, at) => {
          if (keywords && !(held & (1 << at))) return;
          this.collect(hits, text, reading, rules);
          if (kind === 'name') for (const each of unwrappedReadingsOf(reading)) this.collect(hits, text, each, rules);
        });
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

  /** Private keys in arrays of lines, as in a patch. Their spans are in no string; their parts are. */
  hitsAcross({ lists }: Strings): Hit[] {
    return lists
      .filter((lines) => lines.some((line) => line.includes('PRIVATE KEY')))
      .flatMap((lines) => this.search(lines.join('\n'), [PRIVATE_KEY_RULE]));
  }

  private collect(hits: Map<string, Hit[]>, original: string, reading: Reading, rules: Rule[]): void {
    const found = this.search(reading.text, rules);
    moveToOriginal(reading, found);
    for (const hit of found) append(hits, original, hit);
  }

  private search(text: string, rules: Rule[]): Hit[] {
    const hits: Hit[] = [];
    for (const rule of rules) {
      this.current = rule;
      for (const match of rule.find(text)) if (!this.isIgnored(match)) hits.push({ ...match, rule });
    }
    this.current = undefined;
    return hits;
  }

  private isIgnored({ secret, context }: Match): boolean {
    return this.ignore.some((pattern, index) => {
      this.current = index;
      return pattern.test(secret) || pattern.test(context);
    });
  }
}
