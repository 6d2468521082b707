// What a successful `write_file` or `replace` did to its file.
import type { JsonObject } from '../../../protocol/event.ts';
import type { FileChange } from '../shared/edit.ts';
import { betweenFiles, betweenFragments, ofUnifiedDiff } from '../shared/hunks.ts';
import { objectOf, stringOf } from '../shared/json.ts';

/** Old recordings name no folder, but the tool's answer spells out the path that was given to it. */
function pathIn(output: string, given: string): string {
  const start = /^Successfully [a-z ]+ file: |^Created new file: /.exec(output)?.[0].length;
  const line = output.slice(start).split('\n', 1)[0] ?? '';
  const at = line.replaceAll('\\', '/').lastIndexOf(`/${given.replaceAll('\\', '/')}`);
  return start === undefined || at < 0 ? given : line.slice(0, at + 1 + given.length);
}

/** The display is preferred: `replace` matches loosely, so its arguments need not be what was written. */
export function changeOf(call: JsonObject, output: string): FileChange | undefined {
  if (call.name !== 'write_file' && call.name !== 'replace') return undefined;
  const [args, display] = [objectOf(call.args), objectOf(call.resultDisplay)];
  const given = stringOf(args.file_path);
  const path = stringOf(display.filePath) || (given && pathIn(output, given));
  if (!path) return undefined;

  const isNew =
    display.isNewFile === true ||
    display.originalContent === null ||
    args.old_string === '' ||
    /^(Successfully created|Created new file)/.test(output);
  const change = isNew ? 'create' : 'update';
  const original = isNew ? '' : stringOf(display.originalContent);
  const updated = stringOf(display.newContent);
  if (original !== undefined && updated !== undefined) return { path, change, ...betweenFiles(original, updated) };
  if (typeof display.fileDiff === 'string') return { path, change, ...ofUnifiedDiff(display.fileDiff) };

  const now = stringOf(call.name === 'replace' ? args.new_string : args.content);
  if (now === undefined) return undefined;
  if (isNew || call.name === 'write_file')
    return { path, change: isNew ? 'create' : 'write', ...betweenFiles('', now) };
  return { path, change, ...betweenFragments(stringOf(args.old_string) ?? '', now) };
}
