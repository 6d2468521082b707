// Results as lines of text, the same for people and for models. Every place is a full `path:line`.
import { append } from '../../platform/collections.ts';
import { clip } from '../../platform/text.ts';
import type {
  DaemonInfo,
  Definition,
  FindResult,
  IndexResult,
  List,
  Match,
  ShownDefinition,
  Site,
  SitesResult,
  StatusResult,
  UsesResult,
} from '../results.ts';
import { accountLines, fileLines } from './mentions.ts';
import { describeDaemon } from './receipt.ts';
import { counted } from './words.ts';

const EXCERPT_CHARACTERS = 120;
const TARGETS_NAMED = 3;

const place = ({ path, line }: { path: string; line: number }): string => `${path}:${line}`;

function definitionLine(definition: Definition): string {
  const { kind, qualifiedName, signature } = definition;
  return `${place(definition)}  ${kind} ${qualifiedName}  ${clip(signature, EXCERPT_CHARACTERS)}`;
}

function matchLine(match: Match): string {
  return `${place(match)}${match.within ? ` in ${match.within}` : ''}  ${clip(match.text, EXCERPT_CHARACTERS)}`;
}

export function found({ items, suggestions = [] }: FindResult): string[] {
  if (items.length > 0) return items.map(definitionLine);
  return [`No definition matches.${suggestions.length > 0 ? ` Near names: ${suggestions.join(', ')}` : ''}`];
}

export function outline({ items }: List<Definition>): string[] {
  return items.length > 0 ? items.map(definitionLine) : ['No definitions.'];
}

export function shown({ items }: List<ShownDefinition>): string[] {
  return items.flatMap((item) => [
    `${place(item)}  ${item.kind} ${item.qualifiedName}, lines ${item.startLine}-${item.endLine}`,
    ...item.source.split('\n'),
  ]);
}

export function matches({ items }: List<Match>): string[] {
  return items.length > 0 ? items.map(matchLine) : ['No matches.'];
}

function tally({ total, certain, definitions }: SitesResult, noun: string): string {
  const subject = definitions > 1 ? ` of ${definitions} definitions` : '';
  if (total === 0) return `No ${noun}s${subject}.`;
  return `${counted(total, noun)}${subject}: ${certain} certain, ${total - certain} possible`;
}

/** One line for each site, naming its targets where they are not obvious. */
function siteLines(sites: Site[], nameTargets: boolean): string[] {
  const groups = new Map<string, Site[]>();
  for (const site of sites) append(groups, `${site.confidence} ${place(site)} ${site.name}`, site);
  return [...groups.values()].map((group) => {
    const site = group[0] as Site;
    const line = `${site.confidence === 'possible' ? 'possible: ' : ''}${matchLine(site)}`;
    if (!nameTargets) return line;
    const named = group.slice(0, TARGETS_NAMED).map(({ target }) => (target ? place(target) : 'outside the tree'));
    const more = group.length - named.length;
    return `${line}  [${site.name} -> ${named.join(', ')}${more > 0 ? ` and ${more} more` : ''}]`;
  });
}

function uses(result: UsesResult, noun: string): string[] {
  const { items, files, definitions, notCalled } = result;
  return [
    tally(result, noun),
    ...(files ? fileLines(files) : siteLines(items, definitions > 1)),
    ...(notCalled ? [`Used without being called on ${counted(notCalled, 'line')}, which refs lists.`] : []),
    ...accountLines(result),
  ];
}

export function references(result: UsesResult): string[] {
  return uses(result, 'reference');
}

export function callers(result: UsesResult): string[] {
  return uses(result, 'caller');
}

export function callees(result: SitesResult): string[] {
  return [tally(result, 'callee'), ...siteLines(result.items, true)];
}

export function indexed({ files, parsed, reused, skipped }: IndexResult): string[] {
  const hint = skipped > 0 ? ' (`candor status` says why)' : '';
  return [`${counted(files, 'file')}: ${parsed} parsed, ${reused} reused, ${skipped} skipped${hint}`];
}

export function status({ files, pending, languages, skipped, skippedTotal, excluded, daemon }: StatusResult): string[] {
  const counts = Object.entries(languages).map(([language, count]) => `${language} ${count}`);
  const unlisted = skippedTotal - skipped.length;
  return [
    `${counted(files, 'source file')}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}`,
    ...(pending > 0 ? [`${pending} not analysed yet; questions do not wait for them`] : []),
    ...(excluded !== undefined ? [`${counted(excluded, 'file')} left out by index.exclude`] : []),
    `Daemon: ${describeDaemon(daemon)}`,
    ...(skippedTotal > 0 ? [`Skipped or partly analysed: ${skippedTotal}`] : []),
    ...skipped.map(({ path, why }) => `  ${path}: ${why}`),
    ...(unlisted > 0 ? [`  and ${unlisted} more; \`candor status --all\` lists them`] : []),
  ];
}

export function daemons({ items }: List<DaemonInfo>): string[] {
  if (items.length === 0) return ['No daemon is running.'];
  return items.flatMap(({ state, pid, build, db, startedAt, roots = [], why }) => [
    [state, pid && `pid ${pid}`, build && `build ${build}`, startedAt && `since ${startedAt}`, why]
      .filter(Boolean)
      .join(', '),
    ...(db ? [`  db    ${db}`] : []),
    ...roots.map((root) => `  root  ${root}`),
  ]);
}
