// Files and tables in which a value's position says that it is a secret. A line may follow a line number, a diff's
// sign or a file's name, as tools print them.
import { isGenerated } from './generated.ts';
import { isPlaceholder } from './placeholders.ts';
import { collect, collectAt, type Match, matchAt, matchEnding, type Rule, readAt } from './rule.ts';
import { claimOf, NAME_KEYWORDS } from './secret-names.ts';

const named = (keywords: string | undefined, find: Rule['find']): Rule => ({
  name: 'credential-file',
  kind: 'protocol',
  keywords,
  find,
});

const isChosen = (password: string, user: string): boolean =>
  password.length >= 4 && password !== user && !isPlaceholder(password);

/** `host:port:database:user:password`, from the colon after the host. */
const PGPASS =
  /:(\d{4,5}|\*):(?:[A-Za-z_][\w-]{0,63}|\*):([A-Za-z_][\w.@-]{0,63}|\*):((?:[^\s:"'`\\]|\\:){4,256})(?![^\s"'`])/g;
const POSTGRES_PORT = /^(?:[56]43\d|5439|\*)$/;

const PGPASS_RULE = named(undefined, (text) =>
  collect(PGPASS, text, (match) => {
    const [, port = '', user = '', password = ''] = match;
    const isSecret = isGenerated(password) || (POSTGRES_PORT.test(port) && isChosen(password, user));
    return isSecret && !password.includes('[redacted') ? matchEnding(match, password) : undefined;
  }),
);

const NETRC_GAP = String.raw`(?:[ \t]{1,16}|[ \t]{0,8}\r?\n(?: {0,8}\d{1,7}[→\t:|-]|[+-])?[ \t]{0,16})`;
const NETRC = new RegExp(
  String.raw`\b(?:machine ([\w-]{1,63}\.[\w.-]{1,190}|localhost)|default)${NETRC_GAP}login (\S{1,128})${NETRC_GAP}password ([^\s"'\`\\]{4,256})`,
  'g',
);

const NETRC_RULE = named('login ', (text) =>
  collect(NETRC, text, (match) => {
    const [, owner, user = '', password = ''] = match;
    return isChosen(password, user) ? matchEnding(match, password, { owner }) : undefined;
  }),
);

const SECRET_MANIFEST = /\bkind: Secret\b/g;
/** How far the `data` of a manifest is looked for, on either side of its `kind`. */
const MANIFEST_REACH = 8192;
const DATA_BLOCK = /\b(?:data|stringData):\r?\n((?:[ \d→\t+-]{0,16} [\w.-]{1,80}: \S{1,8192}(?:\r?\n|$)){1,64})/g;
const DATA_ENTRY = /([\w.-]{1,80}): ["']?([\w+/=-]{8,8192})(?![^\s"'])/g;
const PUBLIC_ENTRY = /(?:\.crt|\.pub|namespace|host|port|user|username|name|database)$/i;

/** Kubernetes keeps any name in a Secret. */
const MANIFEST_RULE = named('kind: Secret', (text) => {
  let done = 0;
  return collect(SECRET_MANIFEST, text, ({ index }) => {
    const lead = text.slice(Math.max(done, index - MANIFEST_REACH), index);
    const from = index - lead.length + Math.max(0, lead.lastIndexOf('apiVersion:'));
    const [tail = ''] = text.slice(index, index + MANIFEST_REACH).split(/apiVersion:|---/, 1);
    done = SECRET_MANIFEST.lastIndex = index + tail.length;
    return collect(DATA_BLOCK, text.slice(from, done), ({ index: at, 0: block, 1: entries = '' }) =>
      collect(DATA_ENTRY, entries, ({ index: entryAt, 0: context, 1: owner = '', 2: value = '' }) => {
        const end = from + at + block.length - entries.length + entryAt + context.length;
        const isSecret = !PUBLIC_ENTRY.test(owner) && isGenerated(value);
        return isSecret ? matchAt(end - value.length, value, { context, owner }) : undefined;
      }),
    ).flat();
  }).flat();
});

const COLUMN = new RegExp(String.raw`(?:${NAME_KEYWORDS})[\w-]{0,24}"? {0,40}(?:[|,;\t]|\r?\n)`, 'iy');
const MAX_ROW_LENGTH = 1024;
const ROW = new RegExp(`\n([^\n]{1,${MAX_ROW_LENGTH}})`, 'y');
const HEADING = /^(?: {0,8}\d{1,7}[→\t])?[\w |,;\t"*().\r-]+$/;

function cellsUnder(text: string, header: string, end: number): Match[] {
  const separator = ['|', ',', ';', '\t'].find((each) => header.includes(each));
  if (!separator || !HEADING.test(header)) return [];
  const names = header.split(separator).map((name) => name.trim());
  // One item of a list, with its comma.
  if (names.filter(Boolean).length < 2) return [];
  const columns = names.flatMap((name, at) => (name.split(' ').length <= 3 && claimOf(name) ? at : []));
  const matches: Match[] = [];
  for (let at = end; columns.length > 0; at = ROW.lastIndex) {
    const row = readAt(ROW, text, at)?.[1] ?? '';
    const cells = row.split(separator);
    if (cells.length !== names.length && !/^[\s\d→]*[|+:-]{8}/.test(row)) break;
    for (const column of columns) {
      const [, lead = '', value = ''] = /^([\s"`]{0,80})([^\s"`\\]*)[\s"`]*$/.exec(cells[column] ?? '') ?? [];
      const start = at + 1 + cells.slice(0, column).reduce((sum, cell) => sum + cell.length + 1, 0) + lead.length;
      if (isGenerated(value)) matches.push(matchAt(start, value, { context: row, owner: names[column] }));
    }
    COLUMN.lastIndex = Math.max(COLUMN.lastIndex, at);
  }
  return matches;
}

/** A column of a CSV file, of a Markdown table or of a query's result. */
const TABLE_RULE = named(NAME_KEYWORDS, (text, starts) =>
  collectAt(COLUMN, text, starts, ({ index }) => {
    const before = text.slice(Math.max(0, index - MAX_ROW_LENGTH), index);
    const length = text.slice(index, index + MAX_ROW_LENGTH).indexOf('\n');
    COLUMN.lastIndex = index + (length < 0 ? MAX_ROW_LENGTH : length);
    if (length < 0) return undefined;
    const start = index - before.length + before.lastIndexOf('\n') + 1;
    return cellsUnder(text, text.slice(start, index + length), index + length);
  }).flat(),
);

export const CREDENTIAL_FILE_RULES: Rule[] = [PGPASS_RULE, NETRC_RULE, MANIFEST_RULE, TABLE_RULE];
