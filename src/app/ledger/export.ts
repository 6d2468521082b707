// The `export` command.
import { exportSession } from '../../ledger/export/export.ts';
import { LIMITS, mebibytes } from '../../protocol/limits.ts';
import type { Input, Result } from '../../protocol/operations.ts';
import { Problem } from '../../protocol/problem.ts';
import type { LedgerCall } from './host.ts';
import { writeParts, writingTo } from './user-files.ts';

function joined(parts: Iterable<string>): { text: string } {
  let text = '';
  for (const part of parts) {
    text += part;
    if (text.length > LIMITS.exportCharacters)
      throw new Problem('request-too-large', {
        cause: `The export is larger than ${mebibytes(LIMITS.exportCharacters)}.`,
        remedy: 'Write it to a file with --out.',
      });
  }
  return { text };
}

export function exportOne(
  call: LedgerCall,
  { id, format = 'markdown', out }: Input<'export'>,
): Promise<Result<'export'>> {
  const toFile = (parts: Iterable<string>): { path: string } =>
    writingTo(call, out as string, true, (path) => {
      writeParts(path, parts);
      return { path };
    });
  return call.use(async (ledger) => {
    await call.catchUp(ledger);
    return exportSession(ledger, id, format, out === undefined ? joined : toFile);
  });
}
