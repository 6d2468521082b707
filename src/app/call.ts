import type { GitUser } from '../platform/git-user.ts';
import type { Location } from './locate.ts';

/** An operation on a tree, as it travels to whichever process answers it. */
export interface Call extends Location {
  operation: string;
  input: unknown;
  user: GitUser;
  /** Characters of text that a list should fit in. */
  budget?: number;
}
