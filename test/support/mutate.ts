// Seeded damage to bytes and to JSON. FUZZ_RUNS multiplies the runs of every property, and FUZZ_SEED changes the seed.
import fc from 'fast-check';
import { vi } from 'vitest';
import { randomText } from './secrets.ts';

function setting(name, fallback) {
  const value = Number(process.env[name] || fallback);
  if (!Number.isSafeInteger(value) || value < 1) throw new Error(`${name} must be a whole number from 1 up.`);
  return value;
}

const [RUNS, SEED] = [setting('FUZZ_RUNS', 1), setting('FUZZ_SEED', 1)];
vi.setConfig({ testTimeout: Math.min(120_000 * RUNS, 2 ** 31 - 1) });

/** Checks a property of generated values. Where a run is slow, `shrinks` is off and the first failure is shown. */
export function fuzz(runs, arbitrary, check, { shrinks = true } = {}) {
  const property = fc.asyncProperty(arbitrary, async (value) => void (await check(value)));
  return fc.assert(property, { seed: SEED, numRuns: runs * RUNS, endOnFailure: !shrinks, includeErrorInReport: true });
}

/** Spread evenly. Plain integers favour small values, and so the start of every input. */
const place = fc.noBias(fc.nat());
const some = (arbitrary, maxLength) => fc.array(arbitrary, { minLength: 1, maxLength });

const SCRAPS = [...'\0\n\r\t "\\{}[],:-+@0é\ufeff\u2028', '\n\n', '\\ud800', '\\u0000', '9'.repeat(25)];

const BYTE_CHANGES = {
  flip: (bytes, at, n) => [bytes.subarray(0, at), [bytes[at] ^ (1 << (n % 8))], bytes.subarray(at + 1)],
  cut: (bytes, at, n) => [bytes.subarray(0, at), bytes.subarray(at + 1 + (n % 40))],
  truncate: (bytes, at) => [bytes.subarray(0, at)],
  splice: (bytes, at, n) => [bytes.subarray(0, at), bytes.subarray(n % (bytes.length + 1))],
  repeat: (bytes, at, n) => [
    bytes.subarray(0, at),
    ...Array(2 + (n % 7)).fill(bytes.subarray(at, at + 1 + (n % 61))),
    bytes.subarray(at),
  ],
  insert: (bytes, at, n) => [bytes.subarray(0, at), SCRAPS[n % SCRAPS.length], bytes.subarray(at)],
};

/** So that a failure shows them as text, and not as a list of numbers. */
const legible = (bytes) =>
  Object.defineProperty(bytes, fc.toStringMethod, { value: () => JSON.stringify(bytes.toString('latin1')) });

export function mutatedBytes(original) {
  return some(fc.tuple(fc.constantFrom(...Object.keys(BYTE_CHANGES)), place, place), 3)
    .map((changes) =>
      changes.reduce(
        (bytes, [name, at, n]) =>
          Buffer.concat(BYTE_CHANGES[name](bytes, at % (bytes.length || 1), n).map((part) => Buffer.from(part))),
        Buffer.from(original),
      ),
    )
    .map(legible);
}

export const mutatedText = (original) => mutatedBytes(original).map(String);

/** Whole lines dropped, doubled and swapped. */
export function mutatedLines(original) {
  return some(fc.tuple(fc.constantFrom('drop', 'copy', 'move'), place, place), 2).map((changes) => {
    const lines = original.split('\n');
    for (const [name, from, to] of changes) {
      const at = from % (lines.length || 1);
      const taken = name === 'copy' ? lines.slice(at, at + 1) : lines.splice(at, 1);
      if (name !== 'drop') lines.splice(to % (lines.length + 1), 0, ...taken);
    }
    return lines.join('\n');
  });
}

export const SECRET = `ghp_${randomText('fuzz', 36)}`;

const ODD_KEYS = [` ${SECRET} `, '__proto__', 'constructor', 'toString', 'toJSON', 'length', '', '\0', '\ud800'];
export const ODD_TEXTS = [...ODD_KEYS, ' ', '\n', 'a\0b', 'a\udc00', '\x1b[2J', '\u202e', '-x', '(', 'x'.repeat(5000)];

/** As JSON text, since no value of JavaScript is spelt like some of them. */
const ODD_VALUES = [
  ...['null', 'true', 'false', '0', '-0', '-1', '0.5', '1e-9', '1e308', '1e999', '-1e999', '4294967296'],
  ...['9007199254740991', '18446744073709551616', '[]', '[null]', '[[]]', '[1]', '["a"]', '{}', '[{}]'],
  ...['{"toString":1,"valueOf":1}', '{"__proto__":{"a":1}}', '{"length":1e9}'],
  ...['"0000-01-01T00:00:00Z"', '"9999-12-31T23:59:59.999Z"', '"+275760-09-13T00:00:00Z"'],
  ...[150, 6000].flatMap((n) => [`${'['.repeat(n)}${']'.repeat(n)}`, `${'{"a":'.repeat(n)}1${'}'.repeat(n)}`]),
  ...ODD_TEXTS.map((text) => JSON.stringify(text)),
];

/** Each node is `{ text }`, or has `children`, which in an object have a `key`. */
function treeOf(value, key?) {
  if (value === null || typeof value !== 'object') return { key, text: JSON.stringify(value) };
  const isList = Array.isArray(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return { key, isList, children: entries.map(([name, each]) => treeOf(each, name)) };
}

function textOf({ text, isList, children }) {
  if (text !== undefined) return text;
  const parts = children.flatMap((child) =>
    child.isMissing ? [] : `${isList ? '' : `${JSON.stringify(child.key)}:`}${textOf(child)}`,
  );
  return isList ? `[${parts}]` : `{${parts}}`;
}

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const pick = (list, n) => list[n % list.length];

const TREE_CHANGES = {
  replace: (_node, n) => ({ text: pick(ODD_VALUES, n) }),
  remove: () => ({ isMissing: true }),
  rename: (_node, n) => ({ key: pick(ODD_KEYS, n) }),
  wrap: (node, n) => ({ text: n % 2 ? `[${textOf(node)}]` : `{"__proto__":${textOf(node)}}` }),
  borrow: (_node, n, nodes) => ({ text: textOf(pick(nodes, n)) }),
  add: ({ children }, n) => ({
    children: children && [...children, { key: pick(ODD_KEYS, n), text: pick(ODD_VALUES, n >> 4) }],
  }),
  /** Within a string, so that it is still nearly a path, a patch or an id. */
  stain({ text }, n) {
    if (!text?.startsWith('"')) return { text: pick(ODD_VALUES, n) };
    const value = JSON.parse(text);
    const at = (n >> 5) % (value.length + 1);
    return { text: JSON.stringify(value.slice(0, at) + pick(ODD_TEXTS, n) + value.slice(at)) };
  },
};

/** The text of a value, damaged and still JSON. */
export function mutatedJson(value) {
  const names = fc.constantFrom('replace', 'replace', 'stain', ...Object.keys(TREE_CHANGES));
  return some(fc.tuple(names, place, place), 3).map((changes) => {
    const tree = treeOf(value);
    const nodes = nodesOf(tree);
    for (const [name, at, n] of changes) Object.assign(pick(nodes, at), TREE_CHANGES[name](pick(nodes, at), n, nodes));
    return textOf(tree);
  });
}

/** The bytes of a value as JSON, damaged in either way. */
export const mutatedDocument = (value) =>
  fc.oneof(
    { weight: 3, arbitrary: mutatedJson(value).map((text) => legible(Buffer.from(text))) },
    { weight: 1, arbitrary: mutatedBytes(JSON.stringify(value)) },
  );

/** The answer of a library call, or its error, which must be one that Candor names. */
export async function outcomeOf(call) {
  try {
    return await call;
  } catch (error) {
    if (error.name !== 'CandorError' || error.code === 'internal') throw error;
    return { error };
  }
}
