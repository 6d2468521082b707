import type { Candor } from '../tools/candor.ts';
import { withMcp } from '../tools/mcp.ts';

/** From starting the MCP server, with no daemon and no index, to a current answer to `callers`. */
export function firstAnswerMs(candor: Candor, root: string, symbol: string): Promise<number> {
  const instance = candor.fresh();
  const startedAt = performance.now();
  return withMcp(instance, root, async ({ ask }) => {
    await ask('callers', symbol);
    return performance.now() - startedAt;
  });
}
