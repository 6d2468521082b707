import { createContext } from 'preact';

/** What a timeline's events share. It outlives their elements, which come and go with scrolling. */
export interface Shared {
  /** The event that the URL names. */
  target?: string;
  /** Whether each event that was folded or unfolded is open. */
  folds: Map<string, boolean>;
  /** Links to the changed files that still exist, by their recorded paths. */
  files: Map<string, string>;
}

export const TimelineState = createContext<Shared>({ folds: new Map(), files: new Map() });
