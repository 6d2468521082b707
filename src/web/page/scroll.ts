// Back and Forward return to where a view was left. The browser cannot do that: a view is empty until its answer comes.
const SAVE_MS = 100;

export function keepScrollPositions(): void {
  let timer: number | undefined;
  let wanted: number | undefined;
  const save = (): void => {
    clearTimeout(timer);
    if (wanted === undefined) history.replaceState({ top: scrollY }, '');
  };
  const restore = (): void => {
    if (wanted === undefined) return;
    scrollTo(0, wanted);
    if (Math.abs(scrollY - wanted) < 1) wanted = undefined;
  };
  history.scrollRestoration = 'manual';
  new ResizeObserver(restore).observe(document.body);
  addEventListener('scroll', () => {
    clearTimeout(timer);
    timer = window.setTimeout(save, SAVE_MS);
  });
  for (const input of ['click', 'keydown', 'wheel', 'touchstart'])
    addEventListener(
      input,
      () => {
        wanted = undefined;
        if (input === 'click' || input === 'keydown') save();
      },
      { capture: true, passive: true },
    );
  addEventListener('hashchange', () => {
    clearTimeout(timer);
    wanted = history.state?.top;
    scrollTo(0, 0);
  });
}
