import type { Session } from '../../../protocol/ledger-results.ts';

/** Agents make their worktrees inside the checkout, and those are the same project. */
const WORKTREE = /[\\/](\.\w+[\\/]|\.)worktrees[\\/].*/;

export const projectOf = ({ cwd }: Session): string | undefined => cwd?.replace(WORKTREE, '');
