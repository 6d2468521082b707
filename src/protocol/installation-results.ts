// The results of `setup` and `doctor`. They are public: fields may be added, and never changed or removed.
import type { Failure } from './receipt.ts';
import type { DaemonInfo, List } from './results.ts';

export const AGENTS = ['claude', 'codex', 'gemini', 'cursor'] as const;

export type AgentId = (typeof AGENTS)[number];

/** What is done, or would be done, to one file of an agent's settings. */
export interface SetupItem {
  agent: AgentId;
  path: string;
  /** `restore` puts back an entry for Candor that was there before `setup`. With an `error`, it is `none`. */
  change: 'add' | 'update' | 'remove' | 'restore' | 'none';
  /** Lines that start with `+` or `-`. They hold only the values that `setup` manages. */
  diff: string[];
  /** Why there is no change, where nothing failed. */
  why?: string;
  /** Why the file was left alone. */
  error?: Failure;
  /** With an `error`, the entry to paste into the file. */
  snippet?: string;
}

export interface RecordingChange {
  change: 'on' | 'off' | 'none';
  /** The agents for which it is turned on or off. */
  agents: AgentId[];
  /** The folders that are followed from now on, or no longer. Those that `record` follows are not among them. */
  folders: string[];
  /** The agents that were set up and have no transcripts that Candor can read. */
  unsupported: AgentId[];
  /** The recorder, if it was started, found running or stopped. */
  recorder?: DaemonInfo;
  error?: Failure;
}

export interface SetupResult extends List<SetupItem> {
  /** Only with `applied` have the changes been made. */
  outcome: 'applied' | 'unchanged' | 'dry-run' | 'not-confirmed';
  /** The agents that were looked for and are not installed. */
  notFound: AgentId[];
  recording: RecordingChange;
}

export type Verdict =
  /** `detail` says what was seen, or why nothing was looked at. */
  | { state: 'ok' | 'unchecked'; detail: string }
  /** With a `warning` Candor works, though perhaps not as you meant. */
  | { state: 'warning' | 'broken'; detail: string; remedy: string };

/** A check gives one item for each thing that it has to say, and at least one. */
export type DoctorItem = { check: string } & Verdict;

export type DoctorResult = List<DoctorItem>;
