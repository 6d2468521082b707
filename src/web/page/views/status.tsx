// Verification, sources, daemons and the cache.
import { type ComponentChildren, h, type JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatSize } from '../../../platform/sizes.ts';
import type { SourcesResult } from '../../../protocol/ledger-results.ts';
import type { Receipt } from '../../../protocol/receipt.ts';
import { counted } from '../../../protocol/render/words.ts';
import type { CacheListResult, DaemonInfo, List } from '../../../protocol/results.ts';
import { useAnswer } from '../api.ts';
import { dayAndTime, shown } from '../format.ts';
import { Answer, Sentence } from '../parts/answer.tsx';
import { VerificationPanel } from '../parts/verification.tsx';

const FIRST_ROWS = 10;

const badge = (text: string, isWell: boolean): JSX.Element => (
  <span class={`badge ${isWell ? 'good' : 'warn'}`}>{text}</span>
);

function Table({ heads, rows, none }: { heads: string[]; rows: ComponentChildren[][]; none: string }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  if (rows.length === 0)
    return (
      <p class="quiet">
        <Sentence text={none} />
      </p>
    );
  const row = (cells: ComponentChildren[], tag: 'th' | 'td'): JSX.Element =>
    h('tr', null, ...cells.map((cell) => h(tag, null, typeof cell === 'string' ? shown(cell) : cell)));
  const listed = isWhole ? rows : rows.slice(0, FIRST_ROWS);
  return (
    <>
      <table>
        <thead>{row(heads, 'th')}</thead>
        {h('tbody', null, ...listed.map((cells) => row(cells, 'td')))}
      </table>
      {listed.length < rows.length && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show all {rows.length}
        </button>
      )}
    </>
  );
}

function sources({ items, folders }: SourcesResult): JSX.Element {
  const troubledFirst = items.toSorted((a, b) => Number(a.state === 'current') - Number(b.state === 'current'));
  const rows = troubledFirst.map(({ state, path, format, offset, why, forgotten }) => [
    badge(forgotten ? 'forgotten' : state, state === 'current'),
    why ? `${path}\n${why}` : path,
    format ?? '',
    formatSize(offset),
  ]);
  return (
    <>
      {folders.length > 0 && <p class="quiet">Following {shown(folders.join(', '))}</p>}
      <Table
        heads={['State', 'File', 'Format', 'Recorded']}
        rows={rows}
        none="There are none. `candor record` adds them."
      />
    </>
  );
}

function daemons({ items }: List<DaemonInfo>, { build: own }: Receipt): JSX.Element {
  const rows = items.map(({ state, db, roots = [], pid, build, why }) => [
    badge(state === 'running' && build !== own ? 'another build' : state, state === 'running' && build === own),
    [db ?? [], roots, why ?? []].flat().join('\n'),
    pid,
    build,
  ]);
  return (
    <Table
      heads={['State', 'Serves', 'Pid', 'Build']}
      rows={rows}
      none="None is running. One starts when it is needed."
    />
  );
}

function cache({ items, bytes, maxBytes }: CacheListResult): JSX.Element {
  const rows = items.map(({ path, roots, bytes: size, inUse, lastUsed, why }) => [
    badge(why ? 'unattributed' : inUse ? 'in use' : 'idle', !why && roots.every(({ state }) => state === 'present')),
    why
      ? `${path}\n${why}`
      : roots
          .map((root) => (root.state === 'present' ? root.path : `${root.path} (${root.state}: ${root.why})`))
          .join('\n'),
    formatSize(size),
    dayAndTime(lastUsed),
  ]);
  return (
    <>
      <p class="quiet">{`${counted(items.length, 'index', 'indexes')}, ${formatSize(bytes)} of at most ${formatSize(maxBytes)}`}</p>
      <Table
        heads={['State', 'Roots', 'Size', 'Last used']}
        rows={rows}
        none="The first question about some code makes one."
      />
    </>
  );
}

export function StatusView(): JSX.Element {
  return (
    <div class="narrow status">
      <h1>Status</h1>
      <p class="quiet">
        <code>candor doctor</code> checks more, and gives a remedy for each finding.
      </p>
      <section class="card">
        <h2>Verification</h2>
        <VerificationPanel />
      </section>
      <section class="card">
        <h2>Sources</h2>
        <Answer asked={useAnswer('sources', { all: true })}>{sources}</Answer>
      </section>
      <section class="card">
        <h2>Daemons</h2>
        <Answer asked={useAnswer('daemon status', { all: true })}>{daemons}</Answer>
      </section>
      <section class="card">
        <h2>Cache</h2>
        <Answer asked={useAnswer('cache list', { all: true })}>{cache}</Answer>
      </section>
    </div>
  );
}
