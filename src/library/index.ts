// The library. Whatever is exported here is kept working in every later release.
export type { EditData, EventKind, Hunk, LedgerEvent, Usage } from '../protocol/event.ts';
export type { Hit, Quarantined, SecretFinding, Session, Source } from '../protocol/ledger-results.ts';
export type { Answer, DaemonState, Freshness, Gap, Progress, Receipt } from '../protocol/receipt.ts';
export type {
  Definition,
  DefinitionKind,
  Dependency,
  Dependent,
  DepsResult,
  FindResult,
  ImpactResult,
  IndexResult,
  List,
  MappedFile,
  Match,
  Mention,
  MentionKind,
  Mentions,
  ShownDefinition,
  Site,
  SitesResult,
  StatusResult,
  UsesResult,
} from '../protocol/results.ts';
export type { ChangedFile, FollowUp, PromptKind, WhyRange, WhyResult } from '../protocol/why-results.ts';
export { CandorError } from './error.ts';
export { type Index, type IndexOptions, openIndex } from './open-index.ts';
export { type Ledger, type LedgerOptions, openLedger } from './open-ledger.ts';
