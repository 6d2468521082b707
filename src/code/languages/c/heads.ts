// Splits code into the heads of its declarations: what stands before each `;`, `{` or `=` outside any function.

/** A word with any qualifiers, template arguments and parentheses after it, or else one mark. */
export interface Item {
  word: string;
  start: number;
  end: number;
  /** Where its parentheses open. */
  parentheses?: number;
}

export interface Head {
  items: Item[];
  /** The mark that ends it. */
  ending: string;
  /** The class that it stands in. */
  owner: string | undefined;
  /** Whether it goes on from the body of a type, as the name in `struct {…} name;` does. */
  followsType: boolean;
}

export const TAG = /^(class|struct|union|enum)$/;

const TOKEN = /operator\b\s*(?:\(\s*\)|[^(;{]*)|(?:::\s*)?~?[\w$\u0080-\uffff]+|->|\[\[.*?\]\]|\S/g;
const SPACE = /\s*/y;
const CLOSERS: Record<string, string> = { '(': ')', '{': '}', '<': '>', '[': ']' };

/** The offset after the bracket that closes the one at `start`. */
function after(code: string, start: number): number {
  const opener = code[start] ?? '';
  for (let [at, depth] = [start, 0]; at < code.length; at++) {
    if (code[at] === opener) depth++;
    else if (code[at] === CLOSERS[opener] && --depth === 0) return at + 1;
    else if (code[at] === ';' && opener !== '{') return at;
  }
  return code.length;
}

function skipSpace(code: string, at: number): number {
  SPACE.lastIndex = at;
  return at + (SPACE.exec(code)?.[0].length ?? 0);
}

function itemAt(code: string, at: number): Item | undefined {
  TOKEN.lastIndex = at;
  const match = TOKEN.exec(code);
  if (!match) return undefined;
  const item: Item = { word: match[0], start: match.index, end: TOKEN.lastIndex };
  if (item.word === '(' || item.word === '[') return { ...item, end: after(code, item.start) };
  if (!/^(::|[\w~])/.test(item.word)) return item;
  if (code[skipSpace(code, item.end)] === '<') item.end = after(code, skipSpace(code, item.end));
  const next = skipSpace(code, item.end);
  const rest = code.startsWith('::', item.end) ? itemAt(code, item.end + 2) : undefined;
  if (rest) return { ...rest, word: `${item.word}::${rest.word}`, start: item.start };
  // Parentheses that start with a `*` hold a declarator.
  if (code[next] !== '(' || /^\(\s*(\w+\s*)?\*\s*\w*\s*\)\s*\(|^\(\s*\*/.test(code.slice(next, next + 100)))
    return item;
  return { ...item, end: after(code, next), parentheses: next };
}

/** The name of the class whose body follows these items, empty if it has none, or `undefined` if no class does. */
export function classAfter(items: Item[]): Item | '' | undefined {
  const tag = items.findIndex(({ word }) => TAG.test(word));
  const colon = items.findIndex(({ word }) => word === ':');
  const named = items.slice(tag + 1, colon > tag ? colon : undefined).filter(({ word }) => word !== 'final');
  if (
    tag < 0 ||
    named.some(
      ({ word, parentheses }) =>
        /^[*&(]/.test(word) || (parentheses && /^[^_]*[a-z]|^[a-z]/.test(word) && word !== 'alignas'),
    )
  )
    return undefined;
  return named.findLast(({ parentheses }) => !parentheses) ?? '';
}

export function* headsOf(code: string): Generator<Head> {
  /** For each open brace, its class's name, or `undefined` for a namespace. */
  const owners: (string | undefined)[] = [];
  let items: Item[] = [];
  let followsType = false;
  let isInitialiser = false;
  for (let item = itemAt(code, 0); item; item = itemAt(code, item.end)) {
    const { word } = item;
    const isLabel = word === ':' && /^(public|private|protected|signals|slots)$/.test(items.at(-1)?.word ?? '');
    if (!/^[;{}=]$/.test(word) && !isLabel) {
      items.push(item);
      continue;
    }
    if (!isInitialiser) yield { items, ending: word, owner: owners.at(-1), followsType };
    const words = items.map((each) => each.word);
    const name: Item | '' | undefined = word === '{' && !isInitialiser ? classAfter(items) : undefined;
    followsType = word === '}' ? owners.pop() !== undefined : name !== undefined && words.includes('enum');
    if (word === '{') {
      if (words.includes('namespace') || (words.includes('extern') && words.at(-1) === '"')) owners.push(undefined);
      else if (name !== undefined && !followsType) owners.push(name ? name.word.replace(/.*::/, '') : '');
      else item.end = after(code, item.start);
    }
    isInitialiser = word === '=' || (isInitialiser && word === '{');
    items = [];
  }
  yield { items, ending: '}', owner: undefined, followsType };
}
