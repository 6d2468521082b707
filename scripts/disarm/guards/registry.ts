// Every guard, with the edit that disables it and the test that must then fail.
import type { Guard } from '../guard.ts';
import { CHANNELS } from './channels.ts';
import { CHECKS } from './checks.ts';
import { CLAUDE_AND_PROMPTS } from './claude-and-prompts.ts';
import { ERASURE } from './erasure.ts';
import { EXCLUSION } from './exclusion.ts';
import { FORMATS } from './formats.ts';
import { FRONT_ENDS } from './front-ends.ts';
import { HISTORY } from './history.ts';
import { INDEX_AND_CACHE } from './index-and-cache.ts';
import { INSTALLATION } from './installation.ts';
import { MENTIONS } from './mentions.ts';
import { NAMESAKES } from './namesakes.ts';
import { PROOFS } from './proofs.ts';
import { RECORDING } from './recording.ts';
import { SECRETS } from './secrets.ts';
import { SILENCE } from './silence.ts';
import { TEAM } from './team.ts';
import { UPGRADE } from './upgrade.ts';
import { WEB } from './web.ts';
import { WHY } from './why.ts';

export const GUARDS: Guard[] = [
  ...INDEX_AND_CACHE,
  ...NAMESAKES,
  ...MENTIONS,
  ...RECORDING,
  ...FORMATS,
  ...EXCLUSION,
  ...SECRETS,
  ...PROOFS,
  ...SILENCE,
  ...HISTORY,
  ...ERASURE,
  ...UPGRADE,
  ...WHY,
  ...CLAUDE_AND_PROMPTS,
  ...WEB,
  ...TEAM,
  ...CHANNELS,
  ...INSTALLATION,
  ...FRONT_ENDS,
  ...CHECKS,
];
