// Sizes as people write and read them. K, M, G and T count in thousands; KiB and its like in 1,024s.
const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export const SIZE_EXPECTED = 'a size such as 500M or 2G';

export function parseSize(text: string): number | undefined {
  const [, amount, unit, binary] = /^\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i)?)?b?\s*$/i.exec(text) ?? [];
  if (amount === undefined) return undefined;
  const bytes = Math.round(
    Number(amount) * (binary ? 1024 : 1000) ** (unit ? 'kmgt'.indexOf(unit.toLowerCase()) + 1 : 0),
  );
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

export function formatSize(bytes: number): string {
  let amount = bytes;
  let unit = 0;
  for (; amount >= 999.5 && unit < UNITS.length - 1; unit++) amount /= 1000;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${UNITS[unit]}`;
}
