// A cluster for the tests of one file, and machines that push to it.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { Cluster } from '../../scripts/support/postgres.ts';
import { prompts, writeRecords } from './history.ts';
import { Sandbox } from './sandbox.ts';

/** `cluster` is there once the tests run. */
export function useCluster() {
  const team = {
    /** A store that the role `keeper` has made. `url(role)` leads to it. */
    async store() {
      const url = await team.cluster.database('keeper');
      await new Sandbox().ledger().push(url('keeper'), { schemaOnly: true });
      return { url, sql: (role, text, ...values) => team.cluster.sql(url(role), text, ...values) };
    },
  };
  beforeAll(async () => {
    team.cluster = await Cluster.create(['keeper', 'ada', 'bob', 'rita']);
    await team.cluster.sql(team.cluster.url('admin', 'postgres'), 'CREATE ROLE candor_reader ROLE rita');
  });
  afterAll(() => team.cluster?.remove());
  return team;
}

/** A machine with a ledger of its own. */
export function machine() {
  const box = new Sandbox();
  const ledger = box.ledger();
  const say = (session, texts, more) =>
    ledger.record(writeRecords(box, `${session}.jsonl`, prompts(session, texts, more)));
  return { box, ledger, say };
}

export const numbered = (word, count) => Array.from({ length: count }, (_, at) => `${word} number${at}`);

/**
 * Stands between a client and the cluster. `onData(from, chunk, cut)` sees each chunk of the `client` or the `server`
 * before it goes on, and `cut()` ends that connection instead. Returns a function that reroutes a URL.
 */
export async function relay({ port }, onData) {
  const server = createServer((client) => {
    const ends = { client, server: connect(port, '127.0.0.1') };
    const cut = () => ends.client.destroy() && ends.server.destroy();
    for (const [from, to] of [Object.keys(ends), Object.keys(ends).reverse()])
      ends[from]
        .on('error', cut)
        .on('end', () => ends[to].end())
        .on('data', (chunk) => {
          onData(from, chunk, cut);
          if (!ends[to].destroyed) ends[to].write(chunk);
        });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return (url) => url.replace(`:${port}/`, `:${server.address().port}/`);
}
