// What the ledger lacks: sources in trouble, quarantined lines, unknown records and failed scans.
import type { Ledger } from '../../../ledger/context.ts';
import { sources as lookAtSources } from '../../../ledger/query/sources.ts';
import { countUnknownRecords } from '../../../ledger/query/unknown-records.ts';
import { hasFindingsTable } from '../../../ledger/store/findings.ts';
import { countUnscanned, troublesOf } from '../../../ledger/troubles.ts';
import { unique } from '../../../platform/collections.ts';
import type { Home } from '../../../platform/home.ts';
import type { Database } from '../../../platform/sqlite.ts';
import type { Verdict } from '../../../protocol/installation-results.ts';
import type { Source } from '../../../protocol/ledger-results.ts';
import { counted, excerpt } from '../../../protocol/render/words.ts';
import { LedgerCall, LedgerHost } from '../../ledger/host.ts';
import { broken, type Check, grouped, orOk, warning, withWhy } from '../check.ts';
import { inspectContents, ledgerOf } from '../inspect.ts';

const TYPES_NAMED = 12;
const TYPE_CHARACTERS = 60;

function sourceVerdicts(home: Home, db: Database): Verdict[] {
  const call = new LedgerCall(new LedgerHost(home), { origin: 'cli' });
  const [{ settings, remarks }, repositories] = [call, call.repositories()];
  const ledger: Ledger = { db, folder: home.state, settings, repositories, remarks, onProgress: () => undefined };
  const { items, folders } = db.snapshot(() => lookAtSources(ledger, { all: true }));
  const followed = items.filter(({ forgotten }) => !forgotten);
  // What is no gap is no finding, such as an unfinished line, or a recorded transcript that its agent has deleted.
  const gaps = new Map(remarks.gaps.map((gap) => [gap.path, gap]));
  const inState = (wanted: Source['state']): string[] =>
    followed.filter(({ state, path }) => state === wanted && gaps.delete(path)).map(withWhy);
  const findings = [
    ...grouped(
      broken,
      inState('changed'),
      ['source has changed', 'sources have changed'],
      'Put the file back, or accept it with `candor sources rebaseline ID`. `candor sources` has the ids.',
    ),
    ...grouped(
      warning,
      inState('behind'),
      ['source is behind', 'sources are behind'],
      'Run `candor record PATH`, or let the recorder catch up. Make readable a file that is not.',
    ),
    ...grouped(
      warning,
      inState('unrecognised'),
      ['source is unrecognised', 'sources are unrecognised'],
      'Upgrade Candor, give `candor record PATH` a --format, or run `candor sources forget PATH`.',
    ),
    ...grouped(
      warning,
      inState('missing'),
      ['source is missing', 'sources are missing'],
      'Put the file back, or run `candor sources forget PATH`.',
    ),
    ...grouped(
      warning,
      [...gaps.values()].map(withWhy),
      ['file or folder has not been read', 'files or folders have not been read'],
      'Run `candor record PATH`, or let the recorder catch up. Make readable a folder that is not, and put back or `candor sources forget` one that has gone.',
    ),
  ];
  return orOk(findings, `${counted(followed.length, 'source')} and ${counted(folders.length, 'folder')} are followed`);
}

export const sources: Check = {
  name: 'sources',
  run: (home) => inspectContents(home, (db) => sourceVerdicts(home, db)),
};

export const quarantine: Check = {
  name: 'quarantine',
  run: (home) =>
    inspectContents(home, (db) => {
      const { path } = ledgerOf(home);
      const findings = grouped(
        warning,
        troublesOf(db, path).flatMap((gap) => (gap.path === path ? [] : withWhy(gap))),
        ['source has lines that were set aside', 'sources have lines that were set aside'],
        '`candor sources quarantine` shows them. After an upgrade, add --retry to read them again.',
      );
      return orOk(findings, 'no followed source has a quarantined line');
    }),
};

export const unknownRecords: Check = {
  name: 'formats',
  run: (home) =>
    inspectContents(home, (db) => {
      // guard: unknown-records
      const counts = countUnknownRecords(db);
      const findings = unique(counts.map(({ agent }) => agent)).map((agent) => {
        const types = counts.filter((each) => each.agent === agent);
        const total = types.reduce((sum, { count }) => sum + count, 0);
        const named = types
          .slice(0, TYPES_NAMED)
          .map(({ type, count }) => `${excerpt(type ?? 'no type', TYPE_CHARACTERS)} (${count})`);
        if (types.length > TYPES_NAMED) named.push(counted(types.length - TYPES_NAMED, 'more type'));
        return warning(
          `${counted(total, `${agent} record is`, `${agent} records are`)} kept but not understood: ${named.join(', ')}`,
          `Upgrade Candor, or report these types. \`candor session ${types[0]?.session} --kind other\` shows some. \`candor sources forget PATH\` ends this for one file.`,
        );
      });
      return orOk(findings, 'no followed transcript has a record of an unknown type');
    }),
};

export const scans: Check = {
  name: 'scans',
  run: (home) =>
    inspectContents(home, (db) => {
      const unscanned = countUnscanned(db);
      const faults = [
        ...(hasFindingsTable(db) ? [] : ['the table of findings is missing, so secrets cannot be listed']),
        ...(unscanned > 0 ? [`${counted(unscanned, 'event or line is', 'events or lines are')} unscanned`] : []),
      ];
      const findings = faults.map((fault) => broken(fault, 'Run `candor secrets --rescan`.'));
      return orOk(findings, 'everything stored has been scanned for secrets');
    }),
};
