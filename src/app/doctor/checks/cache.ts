import { formatSize } from '../../../platform/sizes.ts';
import { counted } from '../../../protocol/render/words.ts';
import type { CacheRoot } from '../../../protocol/results.ts';
import { cacheHandlers } from '../../cache.ts';
import { describeFault, readConfig } from '../../config.ts';
import { type Check, grouped, orOk, warning, withWhy } from '../check.ts';

export const cache: Check = {
  name: 'cache',
  async run(home) {
    const notes: string[] = [];
    const { items, bytes, maxBytes, lastCleanup } = await cacheHandlers['cache list']({ home, notes }, { all: true });
    const ofConfig = readConfig(home.configFile).faults.map(describeFault);
    const roots = (wanted: CacheRoot['state']): string[] =>
      items.flatMap((entry) => entry.roots.filter(({ state }) => state === wanted)).map(withWhy);
    const size = `${formatSize(bytes)} of ${formatSize(maxBytes)}`;
    const findings = [
      ...(bytes > maxBytes
        ? [warning(`it is over its bound: ${size}`, 'Run `candor cache prune`, or raise "cache.maxSize".')]
        : []),
      ...grouped(
        warning,
        items.filter(({ unattributed }) => unattributed).map(withWhy),
        ['entry is unattributed', 'entries are unattributed'],
        'No cleanup removes such an entry. Run `candor cache remove PATH`.',
      ),
      ...grouped(warning, roots('gone'), ['root is gone', 'roots are gone'], 'Run `candor cache prune`.'),
      ...grouped(
        warning,
        roots('unknown'),
        ['root cannot be checked', 'roots cannot be checked'],
        'Mount its disk, or remove its entry with `candor cache remove PATH`. `candor cache list` has the paths.',
      ),
      ...grouped(
        warning,
        (lastCleanup?.failed ?? []).map(withWhy),
        ['failure in the last cleanup', 'failures in the last cleanup'],
        'Correct that, and run `candor cache prune`.',
      ),
      ...notes
        .filter((note) => !ofConfig.includes(note))
        .map((note) => warning(note, 'Delete that report. The next cleanup writes another.')),
    ];
    return orOk(findings, `${counted(items.length, 'index', 'indexes')}, ${size}`);
  },
};
