import type { Progress } from '../protocol/receipt.ts';

/** Quick answers show nothing. */
const QUIET_MS = 300;
const REDRAW_MS = 100;
const WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

/** One line that is drawn on a terminal only, and cleared before the answer. */
export function progressBar(stream: NodeJS.WriteStream): { update(progress: Progress): void; clear(): void } {
  let drawAt = performance.now() + QUIET_MS;
  let isDrawn = false;
  return {
    update({ done, total }) {
      if (!stream.isTTY || performance.now() < drawAt) return;
      const filled = Math.floor((WIDTH * done) / total);
      stream.write(`${CLEAR_LINE}Analysing [${'#'.repeat(filled).padEnd(WIDTH)}] ${done}/${total} files`);
      drawAt = performance.now() + REDRAW_MS;
      isDrawn = true;
    },
    clear() {
      if (isDrawn) stream.write(CLEAR_LINE);
    },
  };
}
