// Candor's own folders and irreplaceable files must be the user's alone, and writable.
import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../../platform/collections.ts';
import { errorCode, errorMessage, unlessMissing } from '../../../platform/errors.ts';
import { upwards } from '../../../platform/paths.ts';
import type { Verdict } from '../../../protocol/installation-results.ts';
import { broken, type Check, orOk, unchecked, warning } from '../check.ts';

/** Lock files and marks are empty. */
const HOLDS_DATA = /\.(db|db-wal|key|json)$/;

function findingsAt(path: string): Verdict[] {
  try {
    const stats = unlessMissing(() => statSync(path));
    if (!stats) return [];
    if (stats.uid !== process.getuid?.())
      return [
        broken(`${path} belongs to another user`, 'Give it back with `chown -R`, and do not run Candor with sudo.'),
      ];
    accessSync(path, constants.R_OK | constants.W_OK | (stats.isDirectory() ? constants.X_OK : 0));
    return stats.mode & 0o077 ? [warning(`${path} is open to other users`, 'Run `chmod go-rwx` on it.')] : [];
  } catch (error) {
    const why = errorCode(error) ?? errorMessage(error);
    return [
      broken(
        `${path} cannot be read and written (${why})`,
        'Run `chmod u+rwX` on it, or check how its disk is mounted.',
      ),
    ];
  }
}

/** A file where the folder, or one above it, should be. To the other checks that looks like a new installation. */
function fileInTheWay(folder: string): string[] {
  const nearest = [...upwards(folder)].find((path) => existsSync(path));
  return nearest && !statSync(nearest).isDirectory() ? [nearest] : [];
}

export const permissions: Check = {
  name: 'permissions',
  run({ state, cache }) {
    const obstacles = unique([state, cache].flatMap(fileInTheWay));
    if (obstacles.length > 0)
      return obstacles.map((path) =>
        broken(`${path} is not a folder`, 'Move it away, or set CANDOR_HOME to a folder.'),
      );
    if (!process.getuid) return [unchecked('this platform has no file modes')];
    const ofState = findingsAt(state);
    const canList = ofState.every((finding) => finding.state !== 'broken');
    const names = (canList && unlessMissing(() => readdirSync(state))) || [];
    const files = names.filter((name) => HOLDS_DATA.test(name)).map((name) => join(state, name));
    return orOk([...ofState, ...[...files.sort(), cache].flatMap(findingsAt)], 'what Candor keeps is yours alone');
  },
};
