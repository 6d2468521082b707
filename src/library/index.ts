// The library. Whatever is exported here is kept working in every later release.
export type { Answer, DaemonState, Freshness, Gap, Progress, Receipt } from '../protocol/receipt.ts';
export type {
  Definition,
  DefinitionKind,
  FindResult,
  IndexResult,
  List,
  Match,
  ShownDefinition,
  Site,
  SitesResult,
  StatusResult,
} from '../protocol/results.ts';
export { CandorError } from './error.ts';
export { type Index, type IndexOptions, openIndex } from './open-index.ts';
