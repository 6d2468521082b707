// The `export` command.
import { exportSession } from '../../ledger/export/export.ts';
import { LIMITS, mebibytes } from '../../protocol/limits.ts';
import type { Input, Result } from '../../protocol/operations.ts';
import { Problem } from '../../protocol/problem.ts';
import type { LedgerCall } from './host.ts';
import { writeNamedFile, writeParts } from './user-files.ts';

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
  { id, format = 'markdown', out, force = false }: Input<'export'>,
): Promise<Result<'export'>> {
  return call.use(async (ledger) => {
    await call.catchUp(ledger);
    if (out === undefined) return exportSession(ledger, id, format, joined);
    return exportSession(ledger, id, format, (parts) => {
      const { path } = writeNamedFile(call, ledger.db, { given: out, force }, (staged) => writeParts(staged, parts));
      return { path };
    });
  });
}
