// The keyboard. Whatever has `data-item` is a stop for j and k.
import { go } from './route.ts';

export interface Actions {
  help(): void;
  refresh(): void;
  switchTheme(): void;
}

function step(direction: 1 | -1): void {
  const items = [...document.querySelectorAll<HTMLElement>('[data-item]')].filter((item) => item.offsetParent);
  const isOnScreen = (item: HTMLElement): boolean => {
    const { top, bottom } = item.getBoundingClientRect();
    return bottom > (document.querySelector('.top')?.clientHeight ?? 0) && top < innerHeight;
  };
  const at = items.findIndex((item) => item.contains(document.activeElement) && isOnScreen(item));
  const next = at < 0 ? (items.find(isOnScreen) ?? items[0]) : items[at + direction];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: 'nearest' });
}

export const KEYS: Record<string, [about: string, act: (actions: Actions) => void]> = {
  '/': ['Search', () => document.querySelector<HTMLInputElement>('#search')?.select()],
  j: ['Next item. Enter opens it.', () => step(1)],
  k: ['Previous item', () => step(-1)],
  1: ['Sessions', () => go('sessions')],
  2: ['Files', () => go('file')],
  3: ['Secrets', () => go('secrets')],
  4: ['Status', () => go('status')],
  r: ['Read everything again', ({ refresh }) => refresh()],
  t: ['Light or dark', ({ switchTheme }) => switchTheme()],
  '?': ['These keys', ({ help }) => help()],
};

export function onKey(event: KeyboardEvent, actions: Actions): void {
  const { target, key } = event;
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
    if (key === 'Escape') target.blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  KEYS[key]?.[1](actions);
}
