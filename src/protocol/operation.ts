// What is declared about an operation.
import type { Parameters } from './parameters.ts';

export interface Operation<Result = never> {
  summary: string;
  /** More for help and the reference page. */
  details?: string;
  /** `tree` operations pass the freshness barrier; the others are about what they name. */
  scope: 'tree' | 'daemon' | 'cache' | 'ledger' | 'channel' | 'installation';
  /** The `read` operations on a tree are MCP tools. */
  effect: 'read' | 'write';
  /** Makes any other operation a tool, or one of those none. */
  tool?: Tool | false;
  /** The characters of text that its list is cut to, unless the caller gives a budget, a limit or `all`. */
  budget?: number;
  parameters: Parameters;
  examples: readonly string[];
  /** The result as lines of text. Its parameter also declares the operation's result type. */
  render(result: Result): string[];
  /** A result that is a document: the CLI prints it alone, and the receipt goes to standard error. */
  document?(result: Result): string | undefined;
  /** Whether a result reports a failure, for the exit status. */
  hasFailed?(result: Result): boolean;
}

export interface Tool {
  name: string;
  /** Instead of the operation's own. */
  summary?: string;
  /** Offered only with `--tools all`. */
  isExtra?: true;
  /** Its answer differs between worktrees, so it takes `root` as the tools on a tree do. */
  takesRoot?: true;
  /** The operation that answers when this one's positional argument is left out. */
  without?: string;
}
