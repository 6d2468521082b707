import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 8;
let sliceStart = performance.now();

/** Whether long synchronous work should now `await breathe()`, so that a daemon keeps answering. */
export function sliceIsUp(): boolean {
  return performance.now() - sliceStart > SLICE_MS;
}

export async function breathe(): Promise<void> {
  await setImmediate();
  sliceStart = performance.now();
}

/** Waits for `work`, but not past `deadline` on the `performance.now()` clock. Says whether it finished. */
export async function finishesBy(work: Promise<unknown>, deadline: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<boolean>((resolve) => {
    if (Number.isFinite(deadline)) timer = setTimeout(resolve, Math.max(0, deadline - performance.now()), false);
  });
  try {
    return await Promise.race([work.then(() => true), expiry]);
  } finally {
    clearTimeout(timer);
  }
}
