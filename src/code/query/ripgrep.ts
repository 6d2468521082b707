// Runs ripgrep over exactly the files that it is given. Its patterns run in linear time, so none can hang.
import { spawn } from 'node:child_process';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import { LineSplitter } from '../../platform/split-lines.ts';
import { decodeText } from '../../platform/text.ts';
import { Problem } from '../../protocol/problem.ts';

export interface Query {
  pattern: string;
  fixed?: boolean;
  ignoreCase?: boolean;
}

export interface Hit {
  path: string;
  line: number;
  text: string;
  column: number;
}

/** ripgrep gives text that is not UTF-8 in base64. */
type Data = { text: string } | { bytes: string };

interface Message {
  type: string;
  data: { path: Data; lines: Data; line_number: number; submatches: { start: number }[] };
}

const textOf = (data: Data): string => ('text' in data ? data.text : decodeText(Buffer.from(data.bytes, 'base64')));

function unavailable(error: unknown): Problem {
  return new Problem('tool-failed', {
    cause: `ripgrep could not be run: ${errorMessage(error)}`,
    remedy: 'Install Candor again, with its optional dependencies.',
  });
}

/**
 * Searches files under `root`, or one decoded text. `onHit` returns false to stop. Resolves to the files that
 * could not be read, with the reasons.
 */
export async function ripgrep(
  root: string,
  { pattern, fixed, ignoreCase }: Query,
  subject: { paths: string[] } | { path: string; text: string },
  onHit: (hit: Hit) => boolean,
): Promise<Map<string, string>> {
  const { rgPath } = await import('@vscode/ripgrep').catch((error) => Promise.reject(unavailable(error)));
  const flags = [
    '--no-config',
    '--json',
    '--text',
    '--crlf',
    '--no-mmap',
    ...(fixed ? ['-F'] : []),
    ...(ignoreCase ? ['-i'] : []),
  ];
  const targets = 'paths' in subject ? subject.paths.map((path) => `./${path}`) : ['-'];
  const child = spawn(rgPath, [...flags, '--regexp', pattern, '--', ...targets], { cwd: root });
  const exit = new Promise<number | null>((resolve, reject) => {
    child.once('close', resolve).once('error', (error) => reject(unavailable(error)));
    // It closes its input early when the pattern is bad; its status then says so.
    child.stdin.on('error', (error) => errorCode(error) === 'EPIPE' || reject(unavailable(error)));
  });
  child.stdin.end('text' in subject ? subject.text : '');

  let complaints = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    complaints += text;
  });
  let searched = false;
  let stopped = false;
  const splitter = new LineSplitter();
  child.stdout.on('data', (chunk: Buffer) => {
    for (const line of stopped ? [] : splitter.push(chunk)) {
      const { type, data }: Message = JSON.parse(line.toString('utf8'));
      searched = true;
      if (type !== 'match') continue;
      const text = textOf(data.lines).replace(/\r?\n$/, '');
      const column = Buffer.from(text).toString('utf8', 0, data.submatches[0]?.start ?? 0).length;
      const path = 'path' in subject ? subject.path : textOf(data.path).slice(2);
      stopped ||= !onHit({ path, line: data.line_number, text, column });
      if (stopped) child.kill();
    }
  });

  const status = await exit;
  if (status === null && !stopped) {
    throw new Problem('tool-failed', {
      cause: `ripgrep was ended by ${child.signalCode} before it had finished.`,
      remedy: 'Ask again. If it recurs, check that the system is not short of memory.',
    });
  }
  if (status === 2 && !searched) {
    throw new Problem('bad-pattern', {
      cause: `The pattern is not a valid regular expression: ${/error: (.*)/.exec(complaints.replace('parse error:', ''))?.[1] ?? complaints.trim()}.`,
      remedy: 'Escape its special characters, or search for it literally with the `fixed` option.',
    });
  }
  const failures = [...complaints.matchAll(/^rg: \.\/(.*): (.*) \(os error (\d+)\)$/gm)];
  return new Map(
    failures.filter(([, , , code]) => code !== '2').map(([, path = '', why]) => [path, `could not be read (${why})`]),
  );
}
