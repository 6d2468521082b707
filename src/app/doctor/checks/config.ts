import { existsSync } from 'node:fs';
import { describeFault, readConfig } from '../../config.ts';
import { broken, type Check, orOk, warning } from '../check.ts';

export const config: Check = {
  name: 'config',
  run({ configFile }) {
    const findings = readConfig(configFile).faults.map((fault) =>
      (fault.stopsPruning || fault.stopsRecording ? broken : warning)(
        describeFault(fault),
        'Correct it or take it out. The settings are listed in docs/commands.md.',
      ),
    );
    return orOk(
      findings,
      existsSync(configFile) ? `${configFile} is sound` : `defaults apply: there is no ${configFile}`,
    );
  },
};
