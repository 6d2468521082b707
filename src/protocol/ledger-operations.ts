// The ledger's part of the table of operations.
import { EVENT_AGENTS, EVENT_KINDS, SOURCE_FORMATS } from './event.ts';
import { type CheckpointResult, EXPORT_FORMATS, type ExportResult, type SecretsResult } from './ledger-results.ts';
import type { Operation } from './operation.ts';
import { PAGING } from './paging.ts';
import * as renderHistory from './render/history.ts';
import * as render from './render/ledger.ts';
import * as renderWhy from './render/why.ts';

const WHEN = 'a UTC date or time, or an age such as 7d';

const SESSION = { type: 'string', positional: true, about: 'A session id, or a unique start of one.' } as const;
const SOURCE = { type: 'string', positional: true, about: 'A source id, a unique start of one, or its path.' } as const;
const KIND = { type: 'string', placeholder: 'KIND', choices: EVENT_KINDS, about: 'Only events of this kind.' } as const;
const FORCE = {
  type: 'boolean',
  about: "Replace the file if it exists, unless it is Candor's own or a recorded source.",
} as const;

const FILTERS = {
  repo: {
    type: 'string',
    placeholder: 'DIR',
    about: 'Only what was done in this repository, in any worktree or clone.',
    unlisted: true,
  },
  agent: {
    type: 'string',
    about: `Only this agent: ${EVENT_AGENTS.join(', ')}.`,
    unlisted: true,
  },
  since: { type: 'string', placeholder: 'DATE', about: `From ${WHEN}.` },
  until: { type: 'string', placeholder: 'DATE', about: `Before ${WHEN}.`, unlisted: true },
} as const;

/** What `--store` means with no URL. */
export const USUAL_STORE = 'default';

export const STORE = {
  type: 'string',
  placeholder: 'URL',
  bare: USUAL_STORE,
  about: "Read the team's store instead. With no URL, it is that of CANDOR_STORE or `store.url`.",
  unlisted: true,
} as const;

const OF_STORE = {
  store: STORE,
  machine: { type: 'string', placeholder: 'NAME', about: 'With --store: only this machine.', unlisted: true },
} as const;

export const LEDGER_OPERATIONS = {
  record: {
    summary: 'Record agent transcripts and spools in the ledger.',
    details:
      "With no path, it reads the agents' own folders and every known source. What is named once is caught up on before each later question.",
    scope: 'ledger',
    effect: 'write',
    parameters: {
      paths: { type: 'list', positional: true, placeholder: 'PATH', about: 'Files or folders.' },
      format: {
        type: 'string',
        choices: ['auto', ...SOURCE_FORMATS],
        about: 'By default it is told from the content, which never gives jsonl.',
      },
      source: { type: 'string', placeholder: 'ID', about: 'The source id of the one file that is named.' },
      watch: { type: 'boolean', about: 'Go on following in the foreground, until interrupted.' },
      background: { type: 'boolean', about: 'Go on following in a daemon, until `candor daemon stop --all`.' },
      ...PAGING,
    },
    examples: ['record', 'record --background', 'record events.log --format jsonl --source deploys'],
    render: render.recorded,
  },
  sources: {
    summary: 'List the recorded files, and how each stands.',
    details: 'It looks at the files and records nothing.',
    scope: 'ledger',
    effect: 'read',
    parameters: PAGING,
    examples: ['sources --all'],
    render: render.sources,
  },
  'sources rebaseline': {
    summary: 'Accept a changed spool as a new generation.',
    details: 'Its old events are kept, and the next `record` adds those that are new.',
    scope: 'ledger',
    effect: 'write',
    parameters: { id: SOURCE },
    examples: ['sources rebaseline deploys'],
    render: render.rebaselined,
  },
  'sources quarantine': {
    summary: 'List the lines that could not be read.',
    scope: 'ledger',
    effect: 'write',
    parameters: { retry: { type: 'boolean', about: 'Read them again, as after an upgrade.' }, ...PAGING },
    examples: ['sources quarantine --retry'],
    render: render.quarantine,
  },
  'sources forget': {
    summary: 'Stop following a source, or a folder and the sources in it.',
    details: 'What is recorded stays. Naming it to `record` follows it again.',
    scope: 'ledger',
    effect: 'write',
    parameters: { id: SOURCE },
    examples: ['sources forget deploys', 'sources forget ~/.codex'],
    render: render.forgotten,
  },
  log: {
    summary: 'Append an event of your own to the ledger.',
    details: 'The text comes from standard input. The session may not be one that comes from a source.',
    scope: 'ledger',
    effect: 'write',
    tool: { name: 'log', isExtra: true },
    parameters: {
      session: { type: 'string', required: true, placeholder: 'ID', about: 'The exact id of a session, new or not.' },
      kind: { ...KIND, required: true, about: 'The kind of event.' },
      text: { type: 'text', required: true, about: 'The text of the event.' },
      key: { type: 'string', placeholder: 'K', about: 'Makes a repeat of this call a no-op.' },
    },
    examples: ['log --session release-7 --kind system --key deploy-1 < notes.txt'],
    render: renderHistory.logged,
  },
  sessions: {
    summary: 'List the recorded sessions, newest first.',
    scope: 'ledger',
    effect: 'read',
    parameters: { ...FILTERS, ...OF_STORE, ...PAGING },
    examples: ['sessions --repo . --since 7d', 'sessions --agent codex'],
    render: renderHistory.sessions,
  },
  session: {
    summary: "List a session's events, and the files and definitions that it changed.",
    scope: 'ledger',
    effect: 'read',
    tool: {
      name: 'history_session',
      summary: 'Read a past agent session of this repository; with no id, list them.',
      without: 'sessions',
    },
    parameters: {
      id: { ...SESSION, about: "A session id, or an event's to show it whole." },
      kind: KIND,
      skip: { type: 'count', from: 0, placeholder: 'N', about: 'Start after this many events.', unlisted: true },
      ...OF_STORE,
      ...PAGING,
    },
    examples: ['session 3f2a', 'session 3f2a --kind edit --all'],
    render: renderHistory.session,
  },
  search: {
    summary: 'Search the recorded events, newest first.',
    details: 'Every word must occur, in any case. Double quotes make a phrase; nothing else is an operator.',
    scope: 'ledger',
    effect: 'read',
    tool: { name: 'history_search', summary: "Search this repository's past agent sessions." },
    parameters: {
      text: { type: 'string', positional: true, about: 'Words, or "a phrase".' },
      kind: KIND,
      ...FILTERS,
      ...OF_STORE,
      ...PAGING,
    },
    examples: ['search retryWithBackoff --repo .', `search '"connection reset"' --kind tool-result --since 2026-01-01`],
    render: renderHistory.hits,
  },
  why: {
    summary: 'Find the recorded edits that wrote some code, and the prompts behind them.',
    details:
      'Lines are credited by their text. Those that no recorded edit added are `unrecorded`, whoever wrote them.',
    scope: 'ledger',
    effect: 'read',
    tool: { name: 'why', summary: 'Find the agent session and prompt that wrote some code.', takesRoot: true },
    parameters: {
      target: { type: 'string', positional: true, about: 'A symbol, a file or path:from-to.' },
      source: { type: 'boolean', about: 'Show the lines too. Not over MCP.', unlisted: true },
      ...PAGING,
    },
    examples: ['why Cart.total', 'why src/cart.ts --source', 'why README.md:10-24'],
    render: renderWhy.why,
  },
  secrets: {
    summary: 'List the secrets that leaked into recorded events, without repeating them.',
    scope: 'ledger',
    effect: 'write',
    parameters: {
      rescan: { type: 'boolean', about: "First scan everything again, with today's rules." },
      check: { type: 'boolean', about: 'Exit with status 1 unless nothing is found and nothing is unscanned.' },
      allow: { type: 'string', placeholder: 'ID', about: 'Stop listing this secret, by adding it to `secrets.allow`.' },
      ...OF_STORE,
      ...PAGING,
    },
    examples: ['secrets', 'secrets --rescan --check'],
    render: render.secrets,
    hasFailed: ({ passed }: SecretsResult) => passed === false,
  },
  erase: {
    summary: 'Destroy the content of events for good, and record that it was done.',
    details:
      'Proofs stay valid. Several conditions narrow each other. The source files and your backups are not touched, and the receipt names related content that stays.',
    scope: 'ledger',
    effect: 'write',
    parameters: {
      events: { type: 'list', positional: true, placeholder: 'EVENT', about: 'Event ids, or a unique start of each.' },
      session: {
        type: 'string',
        placeholder: 'ID',
        about: 'The events of this session and its subagents, but not its forks.',
      },
      repo: { ...FILTERS.repo, about: 'What was done in this repository or to its files.' },
      before: { type: 'string', placeholder: 'DATE', about: `The events from before ${WHEN}.` },
      yes: { type: 'boolean', about: 'Do not ask.' },
    },
    examples: ['erase 9b02d4e1', 'erase --session 3f2a --yes', 'erase --repo ~/src/client --before 2026-01-01'],
    render: render.erased,
  },
  backup: {
    summary: 'Write a verified copy of everything irreplaceable to one file.',
    details: 'It holds the signing key, so keep it as private as the ledger.',
    scope: 'ledger',
    effect: 'write',
    parameters: {
      file: { type: 'string', positional: true, about: 'The file to write.' },
      force: FORCE,
      only: {
        type: 'string',
        placeholder: 'STORE',
        choices: ['ledger'],
        about: 'Leave out the channel store, as when it is damaged.',
      },
    },
    examples: ['backup candor.backup'],
    render: render.backedUp,
  },
  restore: {
    summary: 'Verify a backup, set the present state aside, and put the backup in its place.',
    details: 'It says what is rolled back, and erases again what was erased after the backup.',
    scope: 'ledger',
    effect: 'write',
    parameters: {
      file: { type: 'string', positional: true, about: 'A file written by `backup`.' },
      only: {
        type: 'string',
        placeholder: 'STORE',
        choices: ['ledger', 'channels'],
        about: 'Leave the other store as it is.',
      },
      undoErasures: { type: 'boolean', about: 'Bring back what was erased after the backup.' },
    },
    examples: ['restore candor.backup'],
    render: render.restored,
  },
  checkpoint: {
    summary: 'Print a signed checkpoint, to keep somewhere else.',
    scope: 'ledger',
    effect: 'write',
    parameters: {
      newOrigin: {
        type: 'boolean',
        about:
          'Start a successor log with a new key. A ledger that does not verify is set aside, and an empty one begun.',
      },
    },
    examples: ['checkpoint > checkpoint.txt', 'checkpoint --new-origin'],
    render: render.checkpointed,
    document: ({ note }: CheckpointResult) => note,
  },
  verify: {
    summary: 'Check that nothing recorded has been altered.',
    scope: 'ledger',
    effect: 'read',
    parameters: {
      checkpoint: { type: 'string', placeholder: 'FILE', about: 'Also check against this saved checkpoint.' },
      bundle: { type: 'string', placeholder: 'FILE', about: 'Check this bundle instead. It needs no ledger.' },
      key: { type: 'string', about: 'The verifier key that must have signed it. Required for a bundle.' },
      ...OF_STORE,
    },
    examples: [
      'verify --checkpoint checkpoint.txt',
      'verify --bundle session.txt --key candor/621bb7f5d330a3a0+b6a290b9+AQ7Zy6vlf+bW2c1UlbqUntUvm1T6gl3vtJYtMH6Dq0Hq',
    ],
    render: render.verified,
  },
  push: {
    summary: "Send new events and a signed checkpoint to a team's PostgreSQL.",
    details: 'Headers always go. Content goes only for the repositories that are allowed here or by `store.repos`.',
    scope: 'ledger',
    effect: 'write',
    parameters: {
      url: {
        type: 'string',
        positional: true,
        required: false,
        about: 'postgres://user@host/database. Default: CANDOR_STORE, else `store.url`.',
      },
      repo: { type: 'list', placeholder: 'DIR', about: "Allow this repository's content. It may be repeated." },
      allRepos: { type: 'boolean', about: 'Allow all content, also of no repository.' },
      machine: { type: 'string', placeholder: 'NAME', about: 'The name for a machine that is new to the store.' },
      schemaOnly: { type: 'boolean', about: "Only make or upgrade the store's tables, as their owner." },
    },
    examples: ['push postgres://ada@db.example.com/candor --repo .', 'push --all-repos', 'push --schema-only'],
    render: render.pushed,
  },
  export: {
    summary: 'Export a session, to read or to prove.',
    scope: 'ledger',
    effect: 'write',
    parameters: {
      id: SESSION,
      format: { type: 'string', choices: EXPORT_FORMATS, about: 'The default is markdown.' },
      out: { type: 'string', placeholder: 'FILE', about: 'Write to this file instead of standard output.' },
      force: FORCE,
    },
    examples: ['export 3f2a --format html --out session.html', 'export 3f2a --format bundle --out session.txt'],
    render: render.exported,
    document: ({ text }: ExportResult) => text,
  },
} as const satisfies Record<string, Operation>;
