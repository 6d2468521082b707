// The erasable part of an event.
import type { JsonObject, Usage } from '../protocol/event.ts';
import type { StoredFinding } from './secrets/findings.ts';

/** All that comes from outside, and so all that is scanned. */
export type Said = {
  text: string;
  data: JsonObject;
  model?: string;
  cwd?: string;
  projectHash?: string;
  branch?: string;
  repository?: { root?: string; remote?: string };
  parentSession?: string;
  captureWhy?: string;
};

export type { StoredFinding };

/** What Candor itself knows about an event. */
export interface Notes {
  parent: string | null;
  usage?: Usage;
  conflictsWith?: string;
  findings?: StoredFinding[];
  /** Why its scan failed. */
  scanFailure?: string;
}

/** A withheld event has only the notes. */
export type Content = Notes & Partial<Said>;

/** Field by field, because spreading two objects into one costs more than all the rest of an event's content. */
export function contentOf(said: Said | undefined, notes: Notes): Content {
  const { text, data, model, cwd, projectHash, branch, repository, parentSession, captureWhy }: Partial<Said> =
    said ?? {};
  const { parent, usage, conflictsWith, findings, scanFailure } = notes;
  return {
    text,
    data,
    model,
    cwd,
    projectHash,
    branch,
    repository,
    parentSession,
    captureWhy,
    parent,
    usage,
    conflictsWith,
    findings,
    scanFailure,
  };
}

export function saidIn(content: Content): Said | undefined {
  const { text, data, model, cwd, projectHash, branch, repository, parentSession, captureWhy } = content;
  if (text === undefined || data === undefined) return undefined;
  return { text, data, model, cwd, projectHash, branch, repository, parentSession, captureWhy };
}
