// The scripts that a stored tool call ran, and how they ended, in each agent's spelling.
import type { JsonObject } from '../../../protocol/event.ts';
import { unescaped } from '../../formats/codex/carriers.ts';
import { listOf, objectOf, stringOf } from '../../formats/shared/json.ts';

export interface Script {
  text: string;
  /** The folder that the call names, which may be relative to the session's. */
  folder?: string;
}

/**
 * `unknown` is a command that was still running, or whose status the agent's own script did not print. `nonzero` ran,
 * and its last part failed. `failed` did not run, or did not apply its patch.
 */
export type Ending = 'succeeded' | 'nonzero' | 'failed' | 'unknown';

const CODEX_TOOLS = new Set<unknown>(['shell', 'shell_command', 'exec_command', 'local_shell', 'container.exec']);
const GEMINI_TOOL = 'run_shell_command';
/** Codex runs JavaScript with this tool, which can call the others. */
const JAVASCRIPT_TOOL = 'exec';

const FIELD = /\b(cmd|command|workdir)["']?\s*:\s*(String\.raw)?(["'`])((?:\\[\s\S]|(?!\3)[^\\])*)\3|\btools\.\w+\(/g;
const PATCH_FAILED =
  /^(error: (patch failed|corrupt patch|.*(patch does not apply|already exists in working))|Hunk #\d+ FAILED|.*(apply_?patch: (command )?not found|command not found: apply_?patch)|Failed to find expected lines)/m;

/** Claude Code's words, and Gemini CLI's. */
const NONZERO = /^(Error: )?Exit [cC]ode:? -?[1-9]/m;

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Only commands that are written as strings. One that is computed cannot be known without running it. */
function scriptsInJavaScript(source: string): Script[] {
  const scripts: Script[] = [];
  for (const [, key, raw, , literal = ''] of source.matchAll(FIELD)) {
    const [script, value] = [scripts.at(-1), raw ? literal : unescaped(literal)];
    if (key === undefined) scripts.push({ text: '' });
    else if (script) script[key === 'workdir' ? 'folder' : 'text'] = value;
  }
  return scripts;
}

/** `call` is the data of a `tool-call` event. */
export function scriptsOf({ tool, input }: JsonObject): Script[] {
  if (tool === JAVASCRIPT_TOOL) return scriptsInJavaScript(stringOf(input) ?? '');
  if (tool !== 'Bash' && tool !== GEMINI_TOOL && !CODEX_TOOLS.has(tool)) return [];
  const fields = objectOf(input);
  const command = fields.command ?? fields.cmd;
  const text = stringOf(command) ?? listOf(command).map(String).map(quoted).join(' ');
  return [
    { text, folder: stringOf(fields.workdir ?? fields.working_directory ?? fields.dir_path ?? fields.directory) },
  ];
}

/** `result` and `output` are the data and the text of the call's `tool-result` event. */
export function endingOf({ tool, input }: JsonObject, result: JsonObject, output: string): Ending {
  if (PATCH_FAILED.test(output)) return 'failed';
  if (result.exitCode || ((result.isError || tool === GEMINI_TOOL) && NONZERO.test(output))) return 'nonzero';
  // guard: shell-failed
  if (result.isError) return 'failed';
  if (CODEX_TOOLS.has(tool)) {
    if (result.exitCode === 0) return 'succeeded';
    // A command that was refused or aborted has no exit status either.
    return /^Process running with session ID/m.test(output) ? 'unknown' : 'failed';
  }
  if (tool === JAVASCRIPT_TOOL) {
    const statuses = [...output.matchAll(/"exit_code": ?(-?\d+)/g)].map(([, status]) => Number(status));
    const [hasSuccess, hasFailure] = [statuses.includes(0), statuses.some(Boolean)];
    if (hasSuccess === hasFailure) return 'unknown';
    return hasSuccess ? 'succeeded' : 'nonzero';
  }
  // Gemini calls every command that it could start a success.
  if (tool === GEMINI_TOOL && /^(Signal: [1-9A-Z]|Command was (\w+ )?cancelled)/m.test(output)) return 'failed';
  const { run_in_background: inClaude, is_background: inGemini } = objectOf(input);
  return inClaude || inGemini ? 'unknown' : 'succeeded';
}
