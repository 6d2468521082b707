import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { describeFault, readConfig } from '../../config.ts';
import { broken, type Check, grouped, orOk, warning } from '../check.ts';

export const config: Check = {
  name: 'config',
  run({ configFile }) {
    const { values, faults } = readConfig(configFile);
    const findings = faults.map((fault) =>
      (fault.stopsPruning || fault.stopsRecording ? broken : warning)(
        describeFault(fault),
        'Correct it or take it out. The settings are listed in docs/commands.md.',
      ),
    );
    const absent = grouped(
      warning,
      values['ledger.exclude'].filter((entry) => isAbsolute(entry) && !existsSync(entry)),
      ['folder in "ledger.exclude" does not exist', 'folders in "ledger.exclude" do not exist'],
      'Check its spelling. If it has moved, list its new place too.',
    );
    return orOk(
      [...findings, ...absent],
      existsSync(configFile) ? `${configFile} is sound` : `defaults apply: there is no ${configFile}`,
    );
  },
};
