import { claude } from './claude/format.ts';
import { codex } from './codex/format.ts';
import type { AgentName } from './folders.ts';
import type { Format } from './format.ts';
import { gemini } from './gemini/format.ts';
import { ipx } from './ipx.ts';
import { jsonl } from './jsonl.ts';

export type FormatName = AgentName | 'ipx' | 'jsonl';

/** `jsonl` recognises every file, so it is for use only when asked for. */
export const FORMATS: Record<FormatName, Format> = { claude, codex, gemini, ipx, jsonl };
