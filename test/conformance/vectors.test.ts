// Published test vectors for the tree, signed notes, checkpoints and canonical JSON.
import { readdirSync, readFileSync } from 'node:fs';
import canonicalize from 'canonicalize';
import { describe, expect, test } from 'vitest';
import { BadProof } from '../../src/ledger/proof/bad-proof.ts';
import { openCheckpoint, parseCheckpoint } from '../../src/ledger/proof/checkpoint.ts';
import {
  consistencyProof,
  Frontier,
  inclusionProof,
  leafHash,
  provesConsistency,
  provesInclusion,
  rootHash,
} from '../../src/ledger/proof/merkle.ts';
import { openNote, parseVerifierKey, verifierKey } from '../../src/ledger/proof/note.ts';
import { reference } from './reference.ts';

const read = (path) => readFileSync(reference('vectors', path), 'utf8');
const json = (path) => JSON.parse(read(path));
const bytes = (base64) => Buffer.from(base64, 'base64');

function treeOf(leavesHex) {
  const frontier = new Frontier();
  const nodes = leavesHex.flatMap((hex, index) => {
    const hash = leafHash(Buffer.from(hex, 'hex'));
    return [{ level: 0, index, hash }, ...frontier.append(hash)];
  });
  return (level, index) => nodes.find((node) => node.level === level && node.index === index).hash;
}

describe('RFC 6962', () => {
  const { leavesHex, rootsHexBySize } = json('merkle/roots.json');
  const subtree = treeOf(leavesHex);
  const inclusion = Object.entries(json('merkle/inclusion.json'));
  const consistency = Object.entries(json('merkle/consistency.json'));
  const isOfThisTree = (name) => name.endsWith('/happy-path');
  // Published as valid, with roots of 12 bytes. Candor insists that a hash has 32.
  const SHORT_ROOTS = 'additional/sizes-are-equal-one-and-proof-is-empty';

  test('every case is there', () => {
    expect([rootsHexBySize.length, inclusion.length, consistency.length]).toEqual([9, 98, 98]);
  });

  test.each([...rootsHexBySize.entries()])('root of %i leaves', (size, hex) => {
    expect(rootHash(size, subtree).toString('hex')).toBe(hex);
  });

  test.each(inclusion)('inclusion %s', (name, vector) => {
    const { leafIdx: index, treeSize: size } = vector;
    const proof = (vector.proof ?? []).map(bytes);
    const claim = { leaf: bytes(vector.leafHash), index, size, proof, root: bytes(vector.root) };
    expect(provesInclusion(claim)).toBe(!vector.wantErr);
    if (isOfThisTree(name)) expect(inclusionProof(index, size, subtree)).toEqual(proof);
  });

  test.each(consistency)('consistency %s', (name, vector) => {
    const { size1: oldSize, size2: size } = vector;
    const proof = (vector.proof ?? []).map(bytes);
    const claim = { oldSize, size, oldRoot: bytes(vector.root1), root: bytes(vector.root2), proof };
    expect(provesConsistency(claim)).toBe(!vector.wantErr && name !== SHORT_ROOTS);
    if (isOfThisTree(name)) expect(consistencyProof(oldSize, size, subtree)).toEqual(proof);
  });
});

describe('signed notes', () => {
  const { text, signatures, badVkeys } = json('signed-note/go-note.json');

  test.each(signatures)('$vkey', ({ vkey }) => {
    const { name, publicKey } = parseVerifierKey(vkey);
    expect(verifierKey(name, publicKey)).toBe(vkey);
    expect(openNote(`${text}\n${signatures.map(({ line }) => line).join('')}`, [vkey])).toEqual({ text, name });
  });

  test.each(badVkeys)('%s is refused', (vkey) => {
    expect(() => parseVerifierKey(vkey)).toThrow(BadProof);
  });

  test("the specification's example", () => {
    const { note, vkey } = json('signed-note/c2sp-example.json');
    expect(openNote(note, [vkey])).toEqual({ text: note.slice(0, note.indexOf('\n') + 1), name: vkey.split('+')[0] });
  });
});

describe('checkpoints', () => {
  const { vkey, leavesHex } = json('checkpoints/log.json');
  const subtree = treeOf(leavesHex);

  test.each([...Array(16).keys()])('of %i leaves', (size) => {
    const head = openCheckpoint(read(`checkpoints/checkpoint.${size}`), [vkey]);
    expect(head).toEqual({ origin: vkey.split('+')[0], size, root: rootHash(size, subtree) });
  });

  test("the specification's example, whose key is not published", () => {
    const note = read('signed-note/c2sp-checkpoint-parse-only.txt');
    const [origin, size, root] = note.split('\n');
    expect(parseCheckpoint(note)).toEqual({ origin, size: Number(size), root: bytes(root) });
    expect(() => openCheckpoint(note, [vkey])).toThrow('not signed by a known key');
  });
});

describe('RFC 8785', () => {
  const files = readdirSync(reference('vectors/jcs/input'));
  const numbers = read('jcs/numbers-sample.csv').trim().split('\n');

  test('every case is there', () => {
    expect([files.length, numbers.length]).toEqual([6, 7]);
  });

  test.each(files)('%s', (file) => {
    const canonical = canonicalize(json(`jcs/input/${file}`));
    expect(canonical).toBe(read(`jcs/output/${file}`));
    const hex = read(`jcs/outhex/${file.replace('.json', '.txt')}`).replace(/\s/g, '');
    expect(Buffer.from(canonical).toString('hex')).toBe(hex);
  });

  test.each(numbers.map((line) => line.split(',')))('the double %s is %s', (hex, expected) => {
    expect(canonicalize(Buffer.from(hex.padStart(16, '0'), 'hex').readDoubleBE())).toBe(expected);
  });
});
