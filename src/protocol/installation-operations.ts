// The operations on Candor's own installation. They are for a person at the command line, so they are not tools.
import { AGENTS, type DoctorResult, type SetupResult } from './installation-results.ts';
import type { Operation } from './operation.ts';
import * as render from './render/installation.ts';

export const INSTALLATION_OPERATIONS = {
  setup: {
    summary: 'Register Candor with your coding agents, and record their sessions.',
    details:
      'It shows what it will change, and asks. It exits with status 1 if that is not confirmed, or if any part could not be done.',
    scope: 'installation',
    effect: 'write',
    parameters: {
      agent: {
        type: 'string',
        positional: true,
        required: false,
        choices: AGENTS,
        about: 'Only this agent, even if it is not found. Default: all that are installed.',
      },
      dryRun: { type: 'boolean', about: 'Show what would change, and change nothing.' },
      yes: { type: 'boolean', about: 'Do not ask.' },
      remove: { type: 'boolean', about: 'Undo it. What has been recorded stays.' },
    },
    examples: ['setup', 'setup codex --dry-run', 'setup --remove --yes'],
    render: render.setUp,
    hasFailed: ({ outcome, items, recording }: SetupResult) =>
      outcome === 'not-confirmed' || [...items, recording].some(({ error }) => error !== undefined),
  },
  doctor: {
    summary: 'Check the installation, and give a remedy for each finding.',
    details: 'It repairs nothing. It exits with status 1 if something is broken.',
    scope: 'installation',
    effect: 'read',
    parameters: {},
    examples: ['doctor', 'doctor --json'],
    render: render.examined,
    hasFailed: ({ items }: DoctorResult) => items.some(({ state }) => state === 'broken'),
  },
} as const satisfies Record<string, Operation>;
