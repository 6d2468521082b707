import { createContext } from 'preact';

/** What a timeline's events share. */
export interface Shared {
  /** The event that the URL names. */
  target?: string;
  /** Links to the changed files that still exist, by their recorded paths. */
  files: Map<string, string>;
}

export const TimelineState = createContext<Shared>({ files: new Map() });
