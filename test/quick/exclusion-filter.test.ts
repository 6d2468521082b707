// What `ledger.exclude` leaves out of a conversation. Each case is tried both ways: what must go, and what must stay.
import { mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { ExclusionFilter } from '../../src/ledger/exclusion/filter.ts';
import { exclusionsOf } from '../../src/ledger/exclusions.ts';
import { projectHashOf } from '../../src/ledger/formats/project-hash.ts';
import { Repositories } from '../../src/ledger/repositories.ts';
import { Sandbox, SHOP } from '../support/sandbox.ts';

const HOME = homedir();
const CLIENTS = `${HOME}/clients`;
const EXCLUDED = [
  CLIENTS,
  '/Users/dev/private',
  '/work/My Files (old)',
  '/work/café',
  'C:\\Work\\Payroll',
  'example.com/acme/secret',
  'github.com/acme/payroll',
];

const call = (input, callId = 'c') => ({ kind: 'tool-call', text: '', data: { tool: 'Tool', callId, input } });
const shell = (command, callId) => call({ command }, callId);
const result = (text, callId = 'c') => ({ kind: 'tool-result', text, data: { callId } });
const prompt = (text) => ({ kind: 'prompt', text, data: { author: 'human' } });
const reply = (text) => ({ kind: 'reply', text, data: {} });
const system = (type, text, data) => ({ kind: 'system', text, data: { type, ...data } });
const unknown = (record) => ({ kind: 'other', text: JSON.stringify(record), data: {} });
const inFolder = (cwd, event) => ({ ...event, cwd });
const READ = call({ file_path: `${CLIENTS}/a` });

/** Whether the last event is left out. Each event gets a new filter, as if it came in a pass of its own. */
async function isLastLeftOut(events, exclude = EXCLUDED) {
  const repositories = new Repositories(async () => [], expect.fail);
  const exclusions = await exclusionsOf({ settings: { exclude }, repositories });
  let [state, reason] = [];
  for (const event of [events].flat()) {
    const filter = new ExclusionFilter(exclusions, state);
    reason = await filter.judge({ session: 's', cwd: `${HOME}/shop`, ...event });
    state = JSON.parse(JSON.stringify(filter.state));
  }
  return reason !== undefined;
}

async function casesJudged(isLeftOut, cases, exclude) {
  const found = [];
  for (const [name, events] of Object.entries(cases))
    if ((await isLastLeftOut(events, exclude)) === isLeftOut) found.push(name);
  return found;
}

test('leaves out what names an excluded place, however it is spelt', async () => {
  const kept = await casesJudged(false, {
    tilde: call({ file_path: '~/clients/a' }),
    'any argument': call({ what: [{ deep: `${CLIENTS}/a` }] }),
    'object key': call({ changes: { [`${CLIENTS}/a`]: 1 } }),
    $HOME: shell('cat "$HOME"/clients/a'),
    'HOME in braces': shell(`cat $\{HOME}/clients/a`),
    "a user's home": shell(`cat ~${HOME.split('/').at(-1)}/clients/a`),
    "another machine's home": [inFolder('/Users/dev/shop', shell('cat ~/private/a'))],
    relative: shell('cat src/../../clients/a'),
    'cd and a bare name': shell('cd .. && ls clients'),
    'cd alone': shell('cd; cat clients/a'),
    'cd twice': shell('cd src && cd ../.. && cat clients/a'),
    'cd in a subshell': shell('(cd src; make); cat ../clients/a'),
    'git -C': shell('git -C ~ show HEAD:clients/a'),
    variable: shell('D=~; cat $D/clients/a'),
    flag: shell(`cc -I${CLIENTS} a.c`),
    argv: call({ command: ['bash', '-lc', 'ls clients'], workdir: HOME }),
    workdir: call({ cmd: 'cat a', workdir: '../clients' }),
    'bare path': inFolder(HOME, call({ path: 'clients' })),
    'script with a folder': call(`tools.exec_command({cmd: "ls clients", workdir: "${HOME}"})`),
    'patch in a script': call('tools.apply_patch("*** Begin Patch\\n*** Add File: ../clients/a\\n+x")'),
    'after an escaped newline': result(`one\\n${CLIENTS}/a:1:two`),
    'file URL': call({ uri: 'file:///work/My%20Files%20%28old%29/a' }),
    'encoded URL': result(`see http://localhost/open?file=${encodeURIComponent(`${CLIENTS}/a`)}`),
    'JSON in JSON': unknown({ input: JSON.stringify({ a: JSON.stringify('/work/café/a').replaceAll('/', '\\/') }) }),
    'unicode escape': result('"/work/caf\\u00e9/a"'),
    'git quoting': result('"/work/caf\\303\\251/a"'),
    decomposed: result('/work/café/a'.normalize('NFD')),
    'quoted spaces': shell("cat /work/'My Files (old)'/a"),
    'escaped spaces': shell('cat /work/My\\ Files\\ \\(old\\)/a'),
    'spaces in prose': prompt('Look at /work/My Files (old)/a.'),
    'end of a sentence': prompt('It is in ~/clients.'),
    coloured: result(`\x1b[35m${CLIENTS}\x1b[0m`),
    Windows: call({ file_path: 'c:\\work\\payroll\\new.txt' }),
    'Windows in text': result('at "C:\\\\Work\\\\Payroll\\\\new.txt"'),
    'Windows, relative': inFolder('C:\\Work\\Shop', shell('type ..\\Payroll\\new.txt')),
    'Windows, as its folder': inFolder('c:\\work\\payroll\\app', prompt('hello')),
    'Windows from Git Bash': shell('cat /c/Work/Payroll/a'),
    'WSL from Windows': call({ path: `\\\\wsl$\\Ubuntu${CLIENTS.replaceAll('/', '\\')}\\a` }),
    glob: call({ pattern: `${CLIENTS}/**` }),
    'glob on the way': shell('cat ~/cli*/a'),
    braces: shell('cat ~/{shop,clients}/a'),
    'search that hides file names': shell('grep -rh Bob ~'),
    "Claude Code's folder for it": shell(`cat ~/.claude/projects/${CLIENTS.replace(/\W|_/g, '-')}/memory/a.md`),
    "Gemini CLI's folder for it": shell(`cat ~/.gemini/tmp/${projectHashOf(CLIENTS)}/logs.json`),
    'its remote': shell('git clone git@example.com:acme/secret.git'),
    'find that prints each file': shell('find ~ -name "*.md" -exec head {} \\;'),
    'find with no folder': inFolder(HOME, shell('find -name "*.md" | xargs cat')),
    'search with no folder': inFolder(HOME, shell('rg -I Bob')),
    'search with its file names cut': shell('grep -r Bob ~ | cut -d: -f2'),
    'cat of what is found': shell('cat $(find ~ -name notes.txt)'),
    'cat of every level': shell('cat ~/**/*.md'),
    'loop over folders': shell('for d in ~/*/; do cat $d/notes.txt; done'),
    'loop over what is found': shell('find .. -type f | while read f; do cat "$f"; done'),
    tree: shell('tree -L 3 ..'),
    'joined in Python': shell("python3 - <<E\nprint((Path.home() / 'clients' / 'a').read_text())\nE"),
    'joined in a call': shell(`node -p "readFileSync(join('${HOME}', 'clients', 'a'))"`),
    'import in a one-liner': shell(`node -e "import('../clients/a.mjs').then(console.log)"`),
    'gh with a repository': shell('gh pr diff 3 -R acme/payroll'),
    "gh with the API's path": shell('gh api repos/acme/payroll/contents/a'),
    'owner and repository': call({ owner: 'acme', repo: 'payroll', path: 'a' }),
    "URL in a call's prompt": call({ prompt: 'Sum up https://github.com/acme/payroll/blob/main/a' }),
    'unknown record': unknown({ type: 'call-started', input: { file_path: '../clients/a' } }),
  });
  expect(kept, 'excluded text would be stored').toEqual([]);
});

test('leaves out what follows from such an event, also in a later pass', async () => {
  const background = [shell('tail -f ~/clients/log'), result('Command running in background with ID: bxkqwz')];
  const subagent = { session: 's/a', parentSession: 's' };
  const kept = await casesJudged(false, {
    result: [READ, result('text')],
    'result of a search above': [call({ pattern: 'Bob', path: HOME }), result('File: clients/a\nL1: Bob')],
    'result after cd': [shell('cd .. && grep -r Bob .'), result('./clients/a:Bob')],
    'result of a glob above': [shell('grep Bob ~/**/*.md'), result('clients/a.md:Bob')],
    'result after the agent has left': [inFolder(CLIENTS, shell('cat a; cd ../shop')), result('text')],
    'output of a task': [...background, call({ task_id: 'bxkqwz' }, 'd'), result('text', 'd')],
    'file of a task': [...background, call({ file_path: '/tmp/c/tasks/bxkqwz.output' }, 'd')],
    'notice of a task': [...background, system('notification', '<task-id>bxkqwz</task-id> text')],
    'polled command': [READ, result('Process running with session ID 81'), call({ session_id: 81 }, 'd')],
    'polled in a script': [READ, result('{"session_id":81}'), call('tools.write_stdin({session_id: 81})', 'd')],
    'saved output': [READ, result('saved to: /p/tool-results/b1.txt'), shell('head /p/tool-results/b1.txt', 'd')],
    'script of a step': [
      call('run()'),
      system('script-step', '', { callId: 'e', details: { cwd: CLIENTS } }),
      result('x'),
    ],
    'unknown record of the call': [READ, unknown({ toolUseId: 'c', chunk: 'text' })],
    'result of an unknown call': [unknown({ toolUseId: 'c', path: CLIENTS }), result('text')],
    'repeated conversation': [READ, unknown({ type: 'blob', message: { content: 'text' } })],
    "output of the user's own command": [
      system('command', '<bash-input>ls ../clients</bash-input>'),
      system('command-output', 'text'),
    ],
    "search of Gemini CLI's workspace": [
      { ...system('context', `- ${CLIENTS}`), projectHash: 'f00d' },
      result('File: clients/a'),
    ],
    'reply that quotes it': [READ, result('text'), reply('It says:\n\n```\ntext\n```')],
    'reply that quotes a mentioned file': [system('attachment', `${CLIENTS}/a`), reply('It says:\n> text')],
    compaction: [READ, system('compaction', 'text')],
    title: [prompt('Read ~/clients/a'), system('title', 'text')],
    subagent: [
      { ...system('instruction', 'Study ~/clients', { author: 'agent' }), ...subagent },
      { kind: 'reply', text: 'text', data: {}, ...subagent },
    ],
  });
  expect(kept, 'excluded text would be stored').toEqual([]);
});

test('keeps what only looks alike', async () => {
  const edit = (tool, text) => ({
    kind: 'edit',
    text,
    data: { tool, callId: 'c', absolutePath: `${HOME}/shop/src/a` },
  });
  const lost = await casesJudged(true, {
    siblings: shell('cat ~/clients-old/a ~/clients.bak ~/clients2 ~/myclients/a ../clients_/a'),
    'sibling with a space': call({ file_path: `${CLIENTS} old/a` }),
    'sibling with an escaped space': shell('cat ~/clients\\ old/a'),
    'longer path': result(`/backup${CLIENTS}/a`),
    'same name elsewhere': shell('cat clients/a src/clients/b'),
    'path that leaves it again': call({ file_path: `${CLIENTS}/../shop/a` }),
    prose: inFolder(HOME, prompt('Our clients are happy, "clients" too.')),
    'searched word': inFolder(HOME, call({ pattern: 'clients', description: 'clients' })),
    'words of a command': inFolder(HOME, shell('grep -n clients a; echo clients; git commit -m "for clients"')),
    'message of many lines': inFolder(HOME, shell('git commit -m "Fix\n\nfor our clients"')),
    'paths that are passed over': inFolder(HOME, shell("find . -not -path '*/.git/*'")),
    'here-document': inFolder(HOME, shell("cat > a <<'EOF'\nour clients\nEOF")),
    'patch text': inFolder(HOME, call('*** Begin Patch\n*** Add File: a\n+our clients\n*** End Patch')),
    import: result("import { api } from '../clients/api';"),
    "path in a file's text": edit('Edit', 'see ../clients/readme.md'),
    'cd first': shell('cd src && cat ../clients/a'),
    'workdir first': call({ cmd: 'cat ../clients/a', workdir: 'src' }),
    'web address': result(`https:/${CLIENTS}/a https://example.com${CLIENTS}`),
    'search above that finds nothing there': [call({ pattern: 'x', path: HOME }), result('shop/a:1:clients')],
    listing: shell('ls ~/* ~/**/*.ts'),
    "a sibling's slug": shell(`ls ~/.claude/projects/${CLIENTS.replace(/\W|_/g, '-')}-old`),
    'another remote': shell('git clone https://example.com/acme/secret-santa'),
    'next call with the same short id': [READ, result('x'), shell('ls'), result('text')],
    'another task': [READ, result('Process running with session ID 81'), call({ session_id: 82 }, 'd')],
    'another file of the patch': [READ, edit('apply_patch', 'text')],
    'slash command': inFolder(HOME, system('command', '/review our clients')),
    'output of the next command': [
      system('command', 'ls ../clients'),
      system('command', 'ls'),
      system('command-output', 'text'),
    ],
    'later reply': [READ, { kind: 'reply', text: 'Done', data: {} }],
    'quotation in the next turn': [READ, result('text'), prompt('Now the cart'), reply('```\ncart\n```')],
    'searched word after a count': inFolder(HOME, shell('grep -A 3 clients a')),
    'find that prints files elsewhere': inFolder(HOME, shell('find shop -name "*.md" | xargs cat')),
    'edit of what is found': inFolder(HOME, shell("find . -name '*.go' -exec sed -i 's/a/b/' {} +")),
    'loop that prints no file': inFolder(HOME, shell('for d in . shop; do echo "$(ls $d | head -1) in $d"; done')),
    'search of one folder': inFolder(HOME, shell('rg -I Bob shop')),
    'search of a pipe': inFolder(HOME, shell('ps | rg node | cut -c1-9')),
    'tree of another folder': inFolder(HOME, shell('tree -L 2 shop')),
    'import that a command writes': shell("cat > src/a.ts <<E\nimport a from '../clients/a';\nE"),
    'gh with another repository': shell('gh repo view acme/payroll-docs'),
    'later unknown record': [READ, unknown({ type: 'cost-state', dollars: 1 })],
    'compaction with nothing left out': system('compaction', 'text'),
  });
  expect(lost).toEqual([]);
});

test('follows links and clones, and tells a sibling by the disk', async () => {
  const box = new Sandbox();
  const [payroll, shop] = [box.repo(SHOP, 'payroll'), box.folder({})];
  box.git('clone', '-q', payroll.path, 'copy');
  box.folder({ a: '' }, 'payroll old');
  mkdirSync(payroll.at('sub'));
  symlinkSync(box.folder({ a: '' }, 'plain').path, shop.at('link'));
  const said = (text) => inFolder(shop.path, result(text));
  const cases = {
    link: said('link/a:1:text'),
    clone: said('../copy/cart.ts:1:text'),
    slug: said(`~/.claude/projects/${payroll.at('sub').replace(/\W|_/g, '-')}/a.jsonl`),
    hash: { ...prompt('text'), cwd: undefined, projectHash: projectHashOf(payroll.at('sub')) },
    sibling: said(`${payroll.path} old/a`),
  };
  expect(await casesJudged(false, cases, [payroll.path, box.at('plain')]), 'what is stored').toEqual(['sibling']);
});

test('reads the paths of a diff from the top of the repository, wherever git ran', async () => {
  const shop = new Sandbox().repo({ 'src/a': '', 'private/a': '' });
  const diff = (from, to) => inFolder(shop.at('src'), result(`diff --git ${from} ${to}\n+text`));
  const cases = {
    plain: diff('a/private/a', 'b/private/a'),
    'other prefixes': diff('i/private/a', 'w/private/a'),
    'moved there': diff('a/src/a', 'b/private/b'),
    elsewhere: diff('a/src/a', 'b/src/a'),
  };
  expect(await casesJudged(false, cases, [shop.at('private')]), 'what is stored').toEqual(['elsewhere']);
});
