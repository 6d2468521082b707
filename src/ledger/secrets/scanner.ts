// The ledger's secret scanner: our rules, secretlint's and the user's, under a time limit.
import { errorMessage } from '../../platform/errors.ts';
import { BatchScanner } from './batch.ts';
import { Detector } from './detector.ts';
import { BUILT_IN_RULES } from './rules/built-in.ts';
import { SECRETLINT_RULES } from './rules/secretlint.ts';
import { ignorePatterns, userRule } from './rules/user.ts';
import type { Scanner, ScanSettings } from './scan.ts';

export function createScanner({ rules, ignore, timeoutMs }: ScanSettings): Scanner {
  try {
    if (!(timeoutMs > 0)) throw new Error('its time limit is not a positive number');
    const own = Object.entries(rules).map(([name, source]) => userRule(name, source));
    const detector = new Detector([...BUILT_IN_RULES, ...SECRETLINT_RULES, ...own], ignorePatterns(ignore));
    const batches = new BatchScanner(detector, timeoutMs);
    return (subjects) => batches.scan(subjects);
  } catch (cause) {
    // Scanning without a broken rule would call its secrets clean.
    const error = new Error(`The secret scan cannot run: ${errorMessage(cause)}`);
    return async (subjects) => subjects.map(() => ({ state: 'failed', error }));
  }
}
