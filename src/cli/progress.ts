import { formatSize } from '../platform/sizes.ts';
import type { Progress } from '../protocol/receipt.ts';

/** Quick answers show nothing. */
const QUIET_MS = 300;
const REDRAW_MS = 100;
const WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

function wordsFor({ done, total, of }: Progress): [string, string] {
  if (of === 'bytes') return ['Recording', `${formatSize(done)} of ${formatSize(total)}`];
  if (of === 'pushed') return ['Pushing', `${done}/${total} events`];
  return [of ? 'Checking' : 'Analysing', `${done}/${total} ${of ?? 'files'}`];
}

/** One line that is drawn on a terminal only, and cleared before the answer. */
export function progressBar(stream: NodeJS.WriteStream): { update(progress: Progress): void; clear(): void } {
  let drawAt = performance.now() + QUIET_MS;
  let isDrawn = false;
  return {
    update(progress) {
      const { done, total } = progress;
      if (!stream.isTTY || performance.now() < drawAt) return;
      const filled = Math.floor((WIDTH * done) / Math.max(1, total));
      const [verb, amount] = wordsFor(progress);
      stream.write(`${CLEAR_LINE}${verb} [${'#'.repeat(filled).padEnd(WIDTH)}] ${amount}`);
      drawAt = performance.now() + REDRAW_MS;
      isDrawn = true;
    },
    clear() {
      if (isDrawn) stream.write(CLEAR_LINE);
    },
  };
}
