// Who wrote which lines. These shapes are public: fields may be added, and never changed or removed.
import type { EditData } from './event.ts';
import type { Definition, List } from './results.ts';

interface Stretch {
  path: string;
  /** Both are included. */
  from: number;
  to: number;
  /** With `source`: the lines as they are now, joined by LF. */
  source?: string;
}

/** No recorded edit added these lines. That does not say who did. */
export interface Unrecorded extends Stretch {
  state: 'unrecorded';
}

/**
 * What was typed as a `prompt` or a slash `command`, an `answer` to the agent's questions, a `plan` of the agent's
 * that a person approved, or the `feedback` with which they refused a tool's call.
 */
export type PromptKind = 'prompt' | 'command' | 'answer' | 'plan' | 'feedback';

/** Something else that the edit may be for. */
export interface FollowUp {
  /** An `aside` was typed while the agent worked. A `task` is the earlier prompt whose background task had ended. */
  kind: 'aside' | 'hook' | 'task';
  text: string;
  event: string;
}

export interface Attributed extends Stretch {
  state: 'recorded' | 'possible';
  /** What is in doubt. A `possible` range always has it. */
  why?: string;
  session: string;
  /** The edit that added the lines. */
  event: string;
  agent: string;
  model: string | null;
  time: string;
  /** What a person last asked before the edit, through any subagents. */
  prompt: string | null;
  promptKind?: PromptKind;
  /** Why the prompt is null, or is not sure. */
  promptWhy?: string;
  /** The event that has the whole prompt, and its session. */
  promptEvent?: string;
  promptSession?: string;
  /** What was asked before a prompt that does not stand by itself, such as "go on" or an answer. */
  earlierPrompt?: string;
  /** The part of the agent's last reply that such a prompt answers. */
  inReplyTo?: string;
  /** What the agent was told between the prompt and the edit: the last few, oldest first. */
  followUps?: FollowUp[];
  /** The path that the edit named, if the file has been renamed since. */
  editedAs?: string;
}

export type WhyRange = Attributed | Unrecorded;

export interface WhyResult extends List<WhyRange> {
  /** How many lines of the whole target are in each state. */
  lines: Record<WhyRange['state'], number>;
}

/** What a session did to one file. */
export interface ChangedFile {
  /** As in its edits. */
  path: string;
  absolutePath: string;
  change: EditData['change'];
  edits: number;
  /** Lines, summed over the edits. */
  added: number;
  removed: number;
  /** The folder in which the file is now at `path`, if there is one. */
  root?: string;
  /** The definitions that now stand where it made changes. If they could not be looked for, `why` says so. */
  definitions: Omit<Definition, 'path' | 'signature'>[] | null;
  why?: string;
}
