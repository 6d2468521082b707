// What the benchmark prints: Markdown on standard output, progress on standard error.

export function progress(message: string): void {
  process.stderr.write(`${message}\n`);
}

export function table(header: string[], rows: (string | number)[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export const seconds = (ms: number): string => (ms / 1000).toFixed(2);

export const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);

export const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;
