// Drives a format as the ledger does, without a ledger.
import { expect } from 'vitest';
import { FORMATS } from '../../src/ledger/formats/registry.ts';

const throughJson = (value) => JSON.parse(JSON.stringify(value));

/** Every draft, repeats included. With `resume`, each record gets a new reader made from the last one's state. */
export function readAll(
  name,
  records,
  { path = '/transcripts/a.jsonl', sidecars = {}, resume, onState, onError } = {},
) {
  const format = FORMATS[name];
  const recognition = format.recognise(records, path);
  if (recognition.is !== 'this') throw new Error(`${name} answered ${recognition.is}`);
  const open = (state) =>
    format.open({
      source: 'source-1',
      path,
      state: throughJson(state),
      recall: ({ offset }) => records[offset],
      textAt: ({ offset }) => JSON.stringify(records[offset]),
      sidecar: (relative) => sidecars[relative],
      hasFile: (relative) => relative in sidecars,
    });
  let reader = open(recognition.state);
  const drafts = [];
  for (const [offset, record] of records.entries()) {
    try {
      drafts.push(...reader.read(record, { offset, length: 1 }));
    } catch (error) {
      if (!onError) throw error;
      onError(error);
    }
    onState?.(JSON.stringify(reader.state()));
    if (resume) reader = open(reader.state());
  }
  return throughJson(drafts);
}

/** The drafts of one pass, after checking that stopping at every record gives the same. */
export function readBothWays(name, records, options) {
  const drafts = readAll(name, records, options);
  expect(readAll(name, records, { ...options, resume: true })).toEqual(drafts);
  return drafts;
}

/** What a ledger would hold after being given each list of drafts as a source of its own. */
export function stored(...sources) {
  const events = new Map();
  for (const drafts of sources) {
    const counts = new Map();
    for (const draft of drafts) {
      const likeness = JSON.stringify([draft.session, draft.kind, draft.version]);
      if (draft.id === undefined) counts.set(likeness, (counts.get(likeness) ?? 0) + 1);
      const key = JSON.stringify(draft.id === undefined ? [likeness, counts.get(likeness)] : [draft.id, draft.version]);
      if (!events.has(key)) events.set(key, draft);
    }
  }
  return [...events.values()];
}

export const ofKind = (drafts, kind) => drafts.filter((draft) => draft.kind === kind);
export const textsOf = (drafts, kind) => ofKind(drafts, kind).map(({ text }) => text);
/** Each draft's kind, or for a `system` draft its type. */
export const outline = (drafts) => drafts.map(({ kind, data }) => (kind === 'system' ? data.type : kind));

export function conflictsIn(drafts) {
  const ids = drafts.flatMap(({ id }) => id ?? []);
  return ids.filter((id, index) => ids.indexOf(id) !== index);
}

export function totalUsage(drafts) {
  const total = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  for (const { usage } of drafts) for (const field in usage) total[field] += usage[field];
  return total;
}

export const recognisedBy = (records, path = '/transcripts/a.jsonl') =>
  Object.keys(FORMATS).filter((name) => name !== 'jsonl' && FORMATS[name].recognise(records, path).is === 'this');
