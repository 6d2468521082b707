// A chat bot whose chat service is the terminal. Run it with `node examples/bot.mjs`, and type `/status` or a message.
// `/switch-project` offers the projects of `candor channel project add NAME DIR`.
import { createInterface } from 'node:readline';
import { CandorError, openIndex, openLedger } from 'candor-mcp';
import { openChannels } from 'candor-mcp/channels';

const channels = openChannels();

/** Stands in for an agent: it looks up the last word of the message in the chat's project. */
async function agent({ message, project }) {
  if (project === null) return 'Choose a project first: /projects';
  const word = message.match(/[\p{L}\p{N}_$]+(\.[\p{L}\p{N}_$]+)*/gu)?.at(-1);
  if (word === undefined) return 'Name a function or a class.';
  const index = openIndex({ root: project });
  try {
    const { result, receipt } = await index.find(word);
    const places = result.items.map(({ name, path, line }) => `${name} is at ${path}:${line}`);
    const isWhole = receipt.freshness.state === 'current' && receipt.gaps.length === 0;
    return `${places.join('\n') || 'Not found.'}${isWhole ? '' : '\nSome files could not be analysed.'}`;
  } finally {
    await index.close();
  }
}

/** A real bot gets the chat and the message id from its service. */
async function onMessage(chat, text, messageId) {
  // Once this resolves, the route is on the disk. If the bot dies before it has answered, the service delivers the
  // message again, and it gets the same route.
  const { result: route } = await channels.route('terminal', chat, text, { messageId });
  if (route.reply !== null) console.log(route.reply);
  if (route.message === null) return;

  const ledger = openLedger({ root: route.project ?? undefined });
  try {
    await ledger.log({ session: route.session, kind: 'prompt', text: route.message, key: `${messageId} prompt` });
    const answer = await agent(route);
    await ledger.log({ session: route.session, kind: 'reply', text: answer, key: `${messageId} reply` });
    console.log(answer);
  } finally {
    await ledger.close();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    await onMessage(process.argv[2] ?? 'me', line, crypto.randomUUID());
  } catch (error) {
    if (!(error instanceof CandorError)) throw error;
    console.error(`${error.code}: ${error.message}`);
  }
}
await channels.close();
