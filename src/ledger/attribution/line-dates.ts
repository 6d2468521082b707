// When git last saw each line of a file change. An edit that was made after that did not write the line.
import { diffArrays } from 'diff';
import { git } from '../../platform/git.ts';
import type { GitNames } from './git-names.ts';
import { lineOf } from './lines.ts';

/** By line, from 0. A line that is not committed has none. */
export type CommitTimes = (number | undefined)[];

/** A working file that differs from its commit in more lines than this is dated only at its start and its end. */
const MOST_DIFFERENCES = 2000;

type DatedLine = { key: string; committedMs: number | undefined };

function linesInBlame(porcelain: string): DatedLine[] {
  const times = new Map<string, number>();
  const lines: DatedLine[] = [];
  let commit = '';
  for (const row of porcelain.split('\n')) {
    if (row.startsWith('\t')) lines.push({ key: lineOf(row).key, committedMs: times.get(commit) });
    else if (row.startsWith('committer-time ')) times.set(commit, Number(row.split(' ')[1]) * 1000);
    else commit = /^[0-9a-f]{40,64}(?= )/.exec(row)?.[0] ?? commit;
  }
  return lines;
}

/** The times of the committed lines that the working file still has. */
function carryOver(committed: DatedLine[], texts: string[]): CommitTimes {
  const [old, now] = [committed.map(({ key }) => key), texts.map((text) => lineOf(text).key)];
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [removed, added] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const middle = diffArrays(removed, added, { maxEditLength: MOST_DIFFERENCES }) ?? [
    { count: removed.length, removed: true },
    { count: added.length, added: true },
  ];
  const times: CommitTimes = [];
  let from = 0;
  for (const run of [{ count: head }, ...middle, { count: tail }] as {
    count: number;
    added?: boolean;
    removed?: boolean;
  }[])
    for (let step = 0; step < run.count; step++) {
      const line = run.added ? undefined : committed[from++];
      if (!run.removed) times.push(line?.committedMs);
    }
  return times;
}

/**
 * The committer's date is used, because a rebase, a squash or an amendment only makes it later. History before
 * `sinceMs` is not searched, so an older line may get a later time than its own.
 */
export async function commitTimesOf(
  top: string,
  names: GitNames,
  texts: string[],
  sinceMs: number,
): Promise<CommitTimes> {
  // Blaming the working file would run the filters that the config names. A file of ignored revisions would make
  // lines seem older than they are.
  const options = [
    '--porcelain',
    '-w',
    '--no-textconv',
    '--no-ignore-revs-file',
    `--max-age=${Math.floor(sinceMs / 1000)}`,
  ];
  const timesAt = async (commit: string, name: string): Promise<CommitTimes> =>
    carryOver(linesInBlame(await git(top, process.env, ['blame', ...options, commit, '--', name])), texts);
  let times = names.nameInHead === undefined ? [] : await timesAt('HEAD', names.nameInHead);
  // Blame stops at a rename that git does not see, and dates all that came through it by that commit.
  for (const { name, leftMs, lastCommit } of names.former) {
    const isOfRename = (time: number | undefined): boolean => time === leftMs - 1000;
    if (lastCommit === undefined || leftMs < sinceMs || !times.some(isOfRename)) continue;
    const earlier = await timesAt(lastCommit, name);
    times = times.map((time, at) => (isOfRename(time) ? (earlier[at] ?? time) : time));
  }
  return times;
}
