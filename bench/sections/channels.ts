// A durable change of a chat's binding, against the least that a durable change can cost.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectDurably, useWal } from '../../src/platform/durable.ts';
import type { Bench, Section } from '../bench.ts';
import { median, quantile, timeMs } from '../measure/timing.ts';
import { progress, table } from '../report.ts';

const MOST_BARE_COMMITS = 3;
const ROUNDS = 2000;
const WARM_UP_ROUNDS = 200;

async function measure(bench: Bench, chats: number): Promise<Map<string, number[]>> {
  progress(`Changing bindings among ${chats} chats`);
  const candor = (await bench.candor()).fresh();
  const channels = await candor.openChannels();
  const state = join(candor.home, 'slack.state.json');
  const ids = Array.from({ length: chats }, (_, at) => `C${at}`);
  writeFileSync(
    state,
    JSON.stringify({ activeByChatId: Object.fromEntries(ids.map((id) => [id, `slack:chat=${id}:general`])) }),
  );
  await channels.import(state);

  const bare = connectDurably(join(candor.home, 'state', 'bare.db'), 0);
  useWal(bare);
  bare.exec('CREATE TABLE bare (value TEXT)');
  const changes: Record<string, (chat: string, round: number) => Promise<unknown>> = {
    'Bare commit': async (chat) => bare.run('INSERT INTO bare VALUES (?)', chat),
    '`bind`': (chat, round) => channels.bind('slack', chat, { session: `s${round}` }),
    '`/new` with a message id': (chat, round) => channels.route('slack', chat, '/new', { messageId: `m${round}` }),
  };
  const times = new Map(Object.keys(changes).map((name): [string, number[]] => [name, []]));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    // A prime stride visits the chats in no order that the store could profit from.
    const chat = ids[((round + WARM_UP_ROUNDS) * 7919) % chats] as string;
    for (const [name, change] of Object.entries(changes)) {
      const ms = await timeMs(() => change(chat, round));
      if (round >= 0) times.get(name)?.push(ms);
    }
  }
  bare.close();
  await channels.close();
  return times;
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

export const channels: Section = {
  summary: 'Channels',
  async run(bench) {
    const rows: (string | number)[][] = [];
    const misses: string[] = [];
    for (const chats of [100, 100_000]) {
      const times = await measure(bench, chats);
      const bare = times.get('Bare commit') as number[];
      for (const [name, ms] of times) {
        const ratio = mean(ms) / mean(bare);
        rows.push([
          chats,
          name,
          ...[mean(ms), median(ms), quantile(ms, 0.99)].map((each) => each.toFixed(3)),
          ratio.toFixed(2),
        ]);
        if (!(ratio <= MOST_BARE_COMMITS))
          misses.push(`with ${chats} chats, ${name} costs ${ratio.toFixed(1)} bare commits.`);
      }
    }
    return {
      markdown: table(['Chats', 'Change', 'Mean ms', 'Median ms', '99th percentile ms', 'Bare commits, by mean'], rows),
      misses,
    };
  },
};
