// Recording, secrets and proofs as lines of text.
import { append } from '../../platform/collections.ts';
import { formatSize } from '../../platform/sizes.ts';
import type {
  BackupResult,
  CheckpointResult,
  EraseResult,
  ExportResult,
  ForgetResult,
  PushResult,
  QuarantineResult,
  RecordResult,
  RestoreResult,
  SecretFinding,
  SecretsResult,
  Source,
  SourcesResult,
  VerifyResult,
} from '../ledger-results.ts';
import { counted, excerpt, onMachine, shortId, shortTime } from './words.ts';

function sourceLine({ id, path, generation, offset, state, why, forgotten }: Source): string {
  const facts = [formatSize(offset), generation > 1 && `generation ${generation}`, forgotten && 'forgotten', why];
  return `${state.padEnd(12)}  ${id}  ${path}  (${facts.filter(Boolean).join(', ')})`;
}

export function recorded({
  items,
  total,
  added,
  quarantined,
  known,
  conflicts,
  excluded,
  recorder,
}: RecordResult): string[] {
  const also = [
    known > 0 && `${known} already recorded`,
    conflicts > 0 && `${conflicts} kept beside an earlier record with the same id`,
    excluded > 0 && `${excluded} excluded`,
    quarantined > 0 && `${counted(quarantined, 'line')} quarantined (see \`candor sources quarantine\`)`,
  ].filter(Boolean);
  return [
    ...items.filter(({ state }) => state !== 'current' && state !== 'missing').map(sourceLine),
    `${[`Added ${counted(added, 'event')} from ${counted(total, 'source')}`, ...also].join('; ')}.`,
    ...(recorder ? [`The recorder (pid ${recorder.pid}) follows them until \`candor daemon stop --all\`.`] : []),
  ];
}

export function sources({ items, folders }: SourcesResult): string[] {
  return [
    ...(items.length > 0 ? items.map(sourceLine) : ['No sources.']),
    ...folders.map((folder) => `Following ${folder}`),
  ];
}

export function rebaselined({ id, generation }: Source): string[] {
  return [`${id} is now at generation ${generation}. \`candor record\` reads it from the start.`];
}

export function forgotten({ sources: count, folders }: ForgetResult): string[] {
  return [`No longer following ${counted(count, 'source')} and ${counted(folders, 'folder')}.`];
}

export function quarantine({ items, released, added = 0 }: QuarantineResult): string[] {
  return [
    ...(released === undefined ? [] : [`Released ${counted(released, 'line')}, adding ${counted(added, 'event')}.`]),
    ...(items.length === 0 ? ['Nothing is quarantined.'] : []),
    ...items.flatMap(({ source, generation, offset, length, why, text }) => [
      `${source}  generation ${generation}, bytes ${offset}-${offset + length - 1}  ${why}`,
      ...(text ? [`    ${excerpt(text)}`] : []),
    ]),
  ];
}

function leakLines({ event, session, time, kind, source, machine, context }: SecretFinding): string[] {
  const where = event
    ? `${kind} ${shortId(event)} of session ${session}${onMachine(machine)}`
    : `a quarantined line of ${source?.id}, at byte ${source?.offset}`;
  return [`    ${shortTime(time)}  ${where}`, ...(context === null ? [] : [`      ${context}`])];
}

export function secrets(result: SecretsResult): string[] {
  const { items, total, unscanned, oversized, allowed, superseded, withheld } = result;
  const leaks = new Map<string, SecretFinding[]>();
  for (const item of items) append(leaks, item.id, item);
  const heading = ({ id, rule, preview, likelihood }: SecretFinding): string =>
    `${id}  ${rule}  ${preview}  ${likelihood} likelihood`;
  const none = withheld
    ? 'No findings in what can be read'
    : unscanned > 0
      ? 'No findings in what was scanned'
      : 'No findings';
  return [
    ...(superseded === undefined ? [] : [`Scanned again; ${counted(superseded, 'event')} replaced.`]),
    ...[...leaks.values()].flatMap((places) => [heading(places[0] as SecretFinding), ...places.flatMap(leakLines)]),
    `${total > 0 ? counted(total, 'finding') : none}${allowed > 0 ? `, besides ${allowed} allowed` : ''}.`,
    ...(total > 0
      ? ['They are redacted here, but not in the sources. Rotate each, then `candor secrets --allow ID`.']
      : []),
    ...(unscanned > oversized
      ? [
          `${unscanned - oversized} NOT SCANNED. Run \`candor secrets --rescan\`${withheld === undefined ? '' : ' on their machines'}.`,
        ]
      : []),
    ...(withheld
      ? [
          `${counted(withheld, 'more event or line', 'more events or lines')} may hold a secret. Run \`candor secrets\` on their machines.`,
        ]
      : []),
    ...(oversized > 0
      ? [
          `${counted(oversized, 'line')} too long to read, and NOT SCANNED. A rescan cannot help: look at the file that \`candor sources quarantine\` names, then erase its session or run \`candor sources forget\`.`,
        ]
      : []),
  ];
}

export function erased({ erased: count }: EraseResult): string[] {
  return [count > 0 ? `Erased the content of ${counted(count, 'event')}.` : 'No event was left to erase.'];
}

function held({ events, channels }: Pick<RestoreResult, 'events' | 'channels'>): string {
  return [events !== null && counted(events, 'event'), channels && 'the channel store'].filter(Boolean).join(' and ');
}

export function backedUp(result: BackupResult): string[] {
  return [`Wrote ${result.path}: ${held(result)}, verified, ${formatSize(result.bytes)}.`];
}

function rollback({ rolledBack, erasedAgain, chatsRolledBack }: RestoreResult): string[] {
  const { events = 0, sessions = 0, logged = 0 } = rolledBack ?? {};
  const lines = [
    rolledBack === null &&
      'The ledger that was there could not be read. What is rolled back is not known, and later erasures were NOT repeated.',
    rolledBack && events === 0 && 'No event was rolled back.',
    events > 0 &&
      `Rolled back ${counted(events, 'later event')} in ${counted(sessions, 'session')}. \`candor record\` reads again what the sources still have.`,
    logged > 0 && `No source has the ${counted(logged, 'event')} that came from \`log\`.`,
    erasedAgain && `Erased again the content of ${counted(erasedAgain, 'event')}.`,
    chatsRolledBack === null && 'The channel store that was there could not be read, so any chat may be rolled back.',
    chatsRolledBack && `Rolled back the binding of ${counted(chatsRolledBack, 'chat')}.`,
  ];
  return lines.filter((line) => typeof line === 'string');
}

export function restored(result: RestoreResult): string[] {
  const aside = result.setAside ? ` What was there before is in ${result.setAside}.` : '';
  return [`Restored ${held(result)}.${aside}`, ...rollback(result)];
}

export function checkpointed({ key, setAside }: CheckpointResult): string[] {
  return [...(setAside ? [`The ledger did not verify, and is now in ${setAside}.`] : []), `Verifier key: ${key}`];
}

export function verified({
  events,
  anchored,
  anchoredEvents,
  erased: gone,
  session,
  machines,
}: VerifyResult): string[] {
  const count = `${counted(events, 'event')}${gone > 0 ? `, ${gone} of them erased or replaced by a rescan` : ''}`;
  if (machines)
    return [
      ...machines.map(
        (each) =>
          `${each.name}  role ${each.owner}  ${counted(each.events, 'event')}, ${each.withheld} withheld  last pushed ${shortTime(each.pushedAt)}`,
      ),
      `Verified ${count}, against every checkpoint that ${counted(machines.length, 'machine')} signed.`,
    ];
  if (session !== undefined) {
    return [
      `The bundle proves the start of session ${session}: ${count}. It cannot prove that the session ends there.`,
    ];
  }
  return [
    `Verified ${count}.`,
    anchored
      ? `Anchored: the checkpoint vouches for the first ${anchoredEvents}.`
      : 'Not anchored: a rewritten or shortened history would pass too. Give `candor verify` a --checkpoint kept elsewhere.',
  ];
}

export function pushed({ pushed: count, contents, withheld, store, machine, size }: PushResult): string[] {
  if (machine === null) return [`${store} is ready. Nothing was pushed.`];
  const content = `${counted(contents, 'content')} sent${withheld > 0 ? `, ${withheld} withheld` : ''}`;
  return [`Pushed ${counted(count, 'event')} to ${store}; ${content}. It has ${size} from ${machine}.`];
}

export function exported({ events, session, path, key }: ExportResult): string[] {
  return [
    `Exported ${counted(events, 'event')} of session ${session}${path ? ` to ${path}` : ''}.`,
    ...(key ? [`Verifier key: ${key}`] : []),
  ];
}
