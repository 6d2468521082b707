// Adds to the files that a session changed the definitions that now stand where it changed them.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { LooseFiles } from '../../code/loose-files.ts';
import { definitionsTouched, type FileEdits } from '../../ledger/query/changes.ts';
import { isSameRepository, type Repositories } from '../../ledger/repositories.ts';
import { errorMessage } from '../../platform/errors.ts';
import { canonical, relativeInside } from '../../platform/paths.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { counted } from '../../protocol/render/words.ts';
import type { ChangedFile } from '../../protocol/why-results.ts';
import { readConfig } from '../config.ts';
import type { LedgerCall } from './host.ts';
import { linesAt } from './working-files.ts';

type Found = Pick<ChangedFile, 'root' | 'definitions' | 'why'>;

/** Where the file is now: where it was edited, or else in the caller's worktree of the same repository. */
async function whereIs(
  call: LedgerCall,
  repositories: Repositories,
  { summary: { path, absolutePath }, repository }: FileEdits,
): Promise<{ root: string; file: string } | undefined> {
  if (isAbsolute(absolutePath) && existsSync(absolutePath)) {
    const { top, folder, id } = await repositories.locate(dirname(absolutePath));
    const file = join(folder, basename(absolutePath));
    if (!repository || isSameRepository(id, repository)) return { root: top ?? folder, file };
  }
  const { top, id } = await repositories.locate(call.resolve(call.caller.root ?? '.'));
  if (top === undefined || path === absolutePath || !isSameRepository(id, repository)) return undefined;
  const file = join(top, path);
  return existsSync(file) && relativeInside(top, canonical(file)) !== undefined ? { root: top, file } : undefined;
}

async function look(
  call: LedgerCall,
  repositories: Repositories,
  parser: LooseFiles,
  edits: FileEdits,
): Promise<Found> {
  if (edits.summary.change === 'delete') return { definitions: null, why: 'the session deleted it' };
  const { root, file } = (await whereIs(call, repositories, edits)) ?? {};
  if (file === undefined) {
    const why = isAbsolute(edits.summary.absolutePath)
      ? 'it is no longer there'
      : 'its folder on this machine is not known';
    return { definitions: null, why };
  }
  const lines = linesAt(call.host.home, file);
  if ('why' in lines) return { root, definitions: null, why: lines.why };
  try {
    // In some languages, a last line with no line end is a syntax error.
    const outline = await parser.outline(basename(file), `${lines.texts.join('\n')}\n`);
    if (outline.definitions.length === 0) return { root, definitions: outline.gap ? null : [], why: outline.gap };
    const { definitions, unplaced } = definitionsTouched(edits, lines.texts, outline.definitions);
    const lost = unplaced > 0 ? `${counted(unplaced, 'change')} could not be found in it` : undefined;
    return {
      root,
      definitions: definitions.map(({ startLine: _, ...definition }) => definition),
      why: outline.gap ?? lost,
    };
  } catch (error) {
    call.remarks.fileGaps.push({ path: file, why: errorMessage(error) });
    return { root, definitions: null, why: errorMessage(error) };
  }
}

export async function withDefinitions(
  call: LedgerCall,
  repositories: Repositories,
  files: FileEdits[],
): Promise<ChangedFile[]> {
  const parser = new LooseFiles(readConfig(call.host.home.configFile).values['index.parseSeconds'] * 1000);
  const tooMany = { definitions: null, why: `only the first ${LIMITS.changedFiles} files are looked at` };
  try {
    const changes: ChangedFile[] = [];
    for (const edits of files)
      changes.push({
        ...edits.summary,
        ...(changes.length < LIMITS.changedFiles ? await look(call, repositories, parser, edits) : tooMany),
      });
    return changes;
  } finally {
    await parser.close();
  }
}
