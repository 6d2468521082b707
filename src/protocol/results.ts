// The shapes of results. They are public: fields may be added, and never changed or removed.
import type { DaemonState, Gap } from './receipt.ts';

export interface List<Item> {
  items: Item[];
  total: number;
  /** The cursor of the next page, when the list was cut short. */
  next?: string;
}

export const DEFINITION_KINDS = [
  'function',
  'method',
  'constructor',
  'class',
  'interface',
  'type',
  'enum',
  'namespace',
  'variable',
  'property',
  'struct',
  'macro',
] as const;

export type DefinitionKind = (typeof DEFINITION_KINDS)[number];

export interface Definition {
  name: string;
  qualifiedName: string;
  kind: DefinitionKind;
  path: string;
  /** The line of the name. */
  line: number;
  endLine: number;
  signature: string;
}

export interface ShownDefinition extends Definition {
  /** The first line of `source`, which includes the doc comment. */
  startLine: number;
  source: string;
}

export interface Match {
  path: string;
  line: number;
  text: string;
  /** The qualified name of the enclosing definition, or null at the top level. */
  within: string | null;
}

export interface Site extends Match {
  /** The name as it is spelled at this site. */
  name: string;
  confidence: 'certain' | 'possible';
  /** Null when the target is outside the tree. */
  target: { path: string; line: number } | null;
}

export interface FindResult extends List<Definition> {
  /** Near names, when nothing matched. */
  suggestions?: string[];
}

export interface SitesResult extends List<Site> {
  /** How many of the `total` sites are certain. They come first. */
  certain: number;
  /** How many definitions the symbol matched. */
  definitions: number;
}

/** The likeliest to be a use come first. */
export const MENTION_KINDS = ['template', 'code', 'config', 'string', 'comment'] as const;

export type MentionKind = (typeof MENTION_KINDS)[number];

/** A line on which the name stands, where Candor cannot tell what it means. */
export interface Mention {
  path: string;
  line: number;
  text: string;
  kind: MentionKind;
}

export interface Mentions {
  /** Comments count only if they were asked for. */
  total: number;
  /** The first few, unless `expanded`. */
  items: Mention[];
  /** How many lines have the name only in a comment or in prose. */
  inComments: number;
  /** `all` or `comments` was given. */
  expanded?: true;
  /** Why there may be more than were counted. */
  cutShort?: string;
}

/** What `refs`, `callers` and `impact` say besides their items. */
export interface Accounted {
  mentions: Mentions;
  /** With a filter: how many items and mentions it left out. */
  filtered?: number;
  /** With `byFile`, in place of the items: how many of them each file has. */
  files?: { path: string; count: number }[];
}

export interface UsesResult extends SitesResult, Accounted {
  /** From `callers`: how many further lines use it without calling it. Imports and exports do not count. */
  notCalled?: number;
}

/** An import statement, at `path` and `line`. */
export interface Dependency {
  /** Whether it is in the file that was asked about, or leads to it. */
  direction: 'import' | 'importer';
  path: string;
  line: number;
  specifier: string;
  /** The imported file. Null and `certain` is outside the tree; null and `possible` was not found. */
  target: string | null;
  confidence: 'certain' | 'possible';
}

export interface DepsResult extends List<Dependency> {
  imports: number;
  importers: number;
}

/** A definition, or a file's top level, with the line of one use that makes it depend. */
export interface Dependent {
  path: string;
  line: number;
  within: string | null;
  /** 1 if it uses a subject itself. */
  depth: number;
  /** Certain only if every use on the way is. */
  confidence: 'certain' | 'possible';
  /** What that line uses. */
  via: string;
  isTest: boolean;
}

export interface ImpactResult extends List<Dependent>, Accounted {
  /** The definitions asked about or changed. With no name, a file as a whole. A removed one has its old line. */
  subjects: { path: string; line: number; name: string | null; removed?: true }[];
  /** The test files among the changed files and all dependents, not only those of this page. */
  tests: string[];
  /** Null if every dependent was followed to its end. */
  stopped: { depth: number; unfollowed: number; why: string } | null;
  /** With `diff`: the changed files that are not source, whose effects are not followed. */
  uncompared?: string[];
}

export interface MappedFile {
  path: string;
  /** How many other files import it or use its definitions. */
  dependents: number;
  /** Those that most files use. */
  definitions: (Pick<Definition, 'name' | 'qualifiedName' | 'kind' | 'line'> & { dependents: number })[];
}

export interface IndexResult {
  /** Source files in the tree: the sum of the next three. */
  files: number;
  /** Analysed by this call. */
  parsed: number;
  /** Their content was analysed before, here or in another worktree. */
  reused: number;
  /** Not analysed; `status` says why. */
  skipped: number;
}

export interface StatusResult {
  files: number;
  /** Files whose analysis is still to come. Questions do not have to wait for it. */
  pending: number;
  /** Source files by language. */
  languages: Record<string, number>;
  skipped: Gap[];
  skippedTotal: number;
  /** Files of any kind that `index.exclude` leaves out, if it is set. */
  excluded?: number;
  daemon: DaemonState;
}

export interface DaemonInfo {
  db: string | null;
  /** `unresponsive` means that something holds the address and does not answer. */
  state: 'running' | 'stopped' | 'unresponsive';
  pid?: number;
  build?: string;
  startedAt?: string;
  /** The worktrees that it has been asked about. */
  roots?: string[];
  why?: string;
}

export interface CacheRoot {
  path: string;
  /** `gone` only on proof. Whatever could be an unmounted disk or a passing error is `unknown`. */
  state: 'present' | 'gone' | 'unknown';
  why: string;
}

export interface CacheEntry {
  path: string;
  bytes: number;
  inUse: boolean;
  lastUsed: string;
  roots: CacheRoot[];
  /** The version of its database's tables. */
  schema?: number;
  /** It has no readable marker, for the reason in `why`, so no cleanup removes it. */
  unattributed?: true;
  why?: string;
}

export interface CacheListResult extends List<CacheEntry> {
  bytes: number;
  maxBytes: number;
  /** The last cleanup that ran by itself. */
  lastCleanup?: { at: string } & Pick<PruneResult, 'freedBytes' | 'overBytes' | 'failed'>;
}

export interface PruneResult {
  /** With `partial`, the entry stays, less the data of `roots` and content that nothing uses. */
  removed: { path: string; bytes: number; why: string; partial?: true; roots?: string[] }[];
  kept: { path: string; bytes: number; why: string }[];
  failed: { path: string; why: string }[];
  freedBytes: number;
  /** The size of the cache afterwards, its bound, and by how much it is still over. */
  bytes: number;
  maxBytes: number;
  overBytes: number;
  dryRun: boolean;
}

export interface RemoveResult {
  path: string;
  freedBytes: number;
}
