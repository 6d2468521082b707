// From the target of `why` to files and their lines. Only a symbol needs the index.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AskedFile } from '../../ledger/query/why.ts';
import { remember } from '../../platform/collections.ts';
import { canonical, relativeInside } from '../../platform/paths.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { Problem, problemOf } from '../../protocol/problem.ts';
import { counted } from '../../protocol/render/words.ts';
import type { List, ShownDefinition } from '../../protocol/results.ts';
import type { Location } from '../locate.ts';
import type { LedgerCall } from './host.ts';
import { linesAt } from './working-files.ts';

type Here = Omit<Location, 'db'>;

/** How often a symbol is looked up again because its file changed in between. */
const TRIES = 4;

/** The file that the caller means, from the root, if there is one: from the caller's folder first. */
function fileNamed({ root, folder }: Here, typed: string): string | undefined {
  const readings = [typed, typed.replaceAll('\\', '/')].flatMap((each) => [
    resolve(root, folder, each),
    resolve(root, each),
  ]);
  const found = readings.find((path) => existsSync(path) && !statSync(path).isDirectory());
  if (found === undefined) return undefined;
  // guard: why-outside-root
  const path = relativeInside(root, canonical(found));
  if (path !== undefined) return path;
  throw new Problem('outside-root', {
    cause: `${typed} leads outside the root, ${root}.`,
    remedy: 'Give a path inside the root, or name the other folder as the root.',
  });
}

function noSuchFile(typed: string, why: string): Problem {
  return new Problem('no-such-file', {
    cause: `${typed} cannot be read: ${why}.`,
    remedy: 'Give a symbol, or the path of a text file from the root.',
  });
}

function read(call: LedgerCall, { root }: Here, path: string): string[] {
  const lines = linesAt(call.host.home, resolve(root, path));
  if ('why' in lines) throw noSuchFile(path, lines.why);
  return lines.texts;
}

/** A range may run past the end of the file. */
function linesOf(call: LedgerCall, here: Here, path: string, from: number, to: number): AskedFile {
  const texts = read(call, here, path);
  if (from >= 1 && from <= to && from <= texts.length)
    return { path, texts, spans: [[from, Math.min(to, texts.length)]] };
  throw new Problem('bad-usage', {
    cause: `${path} has ${counted(texts.length, 'line')}, and none from ${from} to ${to}.`,
    remedy: 'Give the first line and then the last, counting from 1.',
  });
}

async function definitionsOf(call: LedgerCall, symbol: string): Promise<ShownDefinition[]> {
  const reply = await call.askTree('show', { symbol, limit: LIMITS.whyDefinitions });
  if ('error' in reply) throw problemOf(reply.error);
  const { items, total } = reply.result as List<ShownDefinition>;
  if (items.length === total) return items;
  throw new Problem('request-too-large', {
    cause: `${total} definitions match ${symbol}; the limit is ${LIMITS.whyDefinitions}.`,
    remedy: 'Name one, as in path:name or Class.method.',
  });
}

async function linesOfSymbol(call: LedgerCall, here: Here, symbol: string): Promise<AskedFile[]> {
  for (let tries = 1; ; tries++) {
    const files = new Map<string, AskedFile>();
    let moved: string | undefined;
    for (const { path, startLine, endLine, source } of await definitionsOf(call, symbol)) {
      const { texts, spans } = remember(files, path, () => ({ path, texts: read(call, here, path), spans: [] }));
      if (
        texts
          .slice(startLine - 1, endLine)
          .join('\n')
          .trimEnd() !== source.trimEnd()
      )
        moved = path;
      spans.push([startLine, Math.min(endLine, texts.length)]);
    }
    if (moved !== undefined && tries < TRIES) continue;
    if (moved !== undefined) call.markUnsettled(`${moved} keeps changing`);
    return [...files.values()];
  }
}

export async function filesAsked(call: LedgerCall, here: Here, target: string): Promise<AskedFile[]> {
  const whole = fileNamed(here, target);
  if (whole !== undefined) {
    const texts = read(call, here, whole);
    return [{ path: whole, texts, spans: [[1, texts.length]] }];
  }
  const [, typed, from, to] = /^(.+?):(\d+)(?:-(\d+)|:\d+)?$/s.exec(target) ?? [];
  const path = typed === undefined ? undefined : fileNamed(here, typed);
  if (typed !== undefined && path === undefined) throw noSuchFile(typed, 'there is no such file');
  if (path !== undefined && to !== undefined) return [linesOf(call, here, path, Number(from), Number(to))];
  const isFolder = existsSync(resolve(here.root, here.folder, target));
  if (/^[^:]*\/[^:]*$/.test(target)) throw noSuchFile(target, isFolder ? 'it is a folder' : 'there is no such file');
  try {
    return await linesOfSymbol(call, here, target);
  } catch (error) {
    if (error instanceof Problem && error.code === 'no-such-symbol' && /^[^:]+$/.test(target)) {
      if (isFolder) throw noSuchFile(target, 'it is a folder');
      const cause = target.includes('.') ? `${error.message} Nor is there such a file.` : error.message;
      throw new Problem(error.code, { cause, remedy: error.remedy });
    }
    // A line that is in no definition, or in a file that has none, stands for itself.
    if (path === undefined || !(error instanceof Problem) || !/^no-such-(symbol|file)$/.test(error.code)) throw error;
    return [linesOf(call, here, path, Number(from), Number(from))];
  }
}
