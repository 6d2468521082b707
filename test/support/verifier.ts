// A verifier written from docs/ledger-format.md alone. It must import nothing of Candor's.
import { createHash, createPublicKey, verify } from 'node:crypto';

const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();
const leafOf = (header) => sha256(Buffer.of(0), header);
const nodeOf = (left, right) => sha256(Buffer.of(1), left, right);

function must(condition, what) {
  if (!condition) throw new Error(what);
}

function splitOf(count) {
  let split = 1;
  while (split * 2 < count) split *= 2;
  return split;
}

export function rootOf(leaves) {
  if (leaves.length < 2) return leaves[0] ?? sha256();
  const split = splitOf(leaves.length);
  return nodeOf(rootOf(leaves.slice(0, split)), rootOf(leaves.slice(split)));
}

function rootFrom(leaf, index, size, proof) {
  must(index < size && (size === 1) === (proof.length === 0), 'proof');
  if (size === 1) return leaf;
  const [split, sibling, below] = [splitOf(size), proof.at(-1), proof.slice(0, -1)];
  return index < split
    ? nodeOf(rootFrom(leaf, index, split, below), sibling)
    : nodeOf(sibling, rootFrom(leaf, index - split, size - split, below));
}

function openCheckpoint(note, key) {
  const [, name, id, base64] = /^([^+]+)\+([^+]+)\+(.+)$/.exec(key);
  const encoded = Buffer.from(base64, 'base64');
  must(encoded[0] === 1 && sha256(`${name}\n`, encoded).toString('hex', 0, 4) === id, 'key');
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: encoded.toString('base64url', 1) };
  const [origin, size, root, blank, ...signatures] = note.split('\n');
  const isSigned = signatures.some((line) => {
    const bytes = Buffer.from(line.split(' ')[2] ?? '', 'base64');
    if (!line.startsWith(`— ${name} `) || bytes.toString('hex', 0, 4) !== id) return false;
    const text = Buffer.from(`${origin}\n${size}\n${root}\n`);
    return verify(null, text, createPublicKey({ key: jwk, format: 'jwk' }), bytes.subarray(4));
  });
  must(origin === name && blank === '' && isSigned, 'signature');
  return { size: Number(size), root: Buffer.from(root, 'base64') };
}

/** The rules that need only headers. Returns the positions whose content is accounted for. */
export function accountedFor(headers) {
  const [last, earlier, gone] = [new Map(), new Map(), new Set()];
  for (const bytes of headers) {
    const header = JSON.parse(Buffer.from(bytes));
    const { v, position, session, previous, origin, erases, supersedes } = header;
    must(v === 1 && previous === (last.get(session) ?? null), 'chain');
    must(origin === 'source' ? typeof header.agent === 'string' : header.agent === origin, 'agent');
    last.set(session, leafOf(bytes).toString('hex'));
    for (const [from, to] of erases ?? []) {
      must(origin === 'candor' && to < position, 'erasure');
      for (let at = from; at <= to; at++) if (earlier.get(at)?.session === session) gone.add(at);
    }
    if (supersedes !== undefined) {
      const same = (key) => JSON.stringify(earlier.get(supersedes)?.[key]) === JSON.stringify(header[key]);
      must(['session', 'kind', 'time', 'origin', 'agent', 'source', 'capture'].every(same), 'superseding');
      gone.add(supersedes);
    }
    earlier.set(position, header);
  }
  return gone;
}

function checkEvents(events) {
  const gone = accountedFor(events.map(({ header }) => header));
  for (const { header, salt, body } of events) {
    const { position, content } = JSON.parse(Buffer.from(header));
    if (gone.has(position)) must(!salt && !body, 'content that should have gone');
    else must(salt?.length === 16 && body && sha256(salt, body).toString('hex') === content, 'content');
  }
  return { events: events.length, erased: gone.size };
}

export function verifyRows(rows, note, key) {
  const { size, root } = openCheckpoint(note, key);
  const leaves = rows.map(({ header }) => leafOf(header));
  for (const [at, { id, header }] of rows.entries())
    must(JSON.parse(Buffer.from(header)).position === at && leaves[at].equals(id), 'position');
  must(size <= rows.length && rootOf(leaves.slice(0, size)).equals(root), 'root');
  return checkEvents(rows);
}

export function verifyBundle(text, key) {
  const [first, ...lines] = text.split('\n');
  const blank = lines.indexOf('');
  must(first === 'candor bundle 1' && blank > 0, 'form');
  const { size, root } = openCheckpoint(lines.slice(blank + 1).join('\n'), key);
  const sessions = new Set();
  const events = lines.slice(0, blank).map((line) => {
    const { header, salt, content, proof } = JSON.parse(line);
    const { position, session } = JSON.parse(header);
    const siblings = proof.map((hash) => Buffer.from(hash, 'base64'));
    must(sessions.add(session).size === 1 && rootFrom(leafOf(header), position, size, siblings).equals(root), 'proof');
    return { header, salt: salt && Buffer.from(salt, 'hex'), body: content };
  });
  return checkEvents(events);
}
