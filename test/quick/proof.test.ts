// The tree against the definitions of RFC 6962 written out naively, and notes against every small change.
import { createHash, generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BadProof } from '../../src/ledger/proof/bad-proof.ts';
import { openCheckpoint, parseCheckpoint, signCheckpoint } from '../../src/ledger/proof/checkpoint.ts';
import {
  consistencyProof,
  Frontier,
  inclusionProof,
  leafHash,
  provesConsistency,
  provesInclusion,
  rootHash,
} from '../../src/ledger/proof/merkle.ts';
import { openNote, parseVerifierKey, signNote, verifierKey } from '../../src/ledger/proof/note.ts';

const sha = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest();
const parent = (left, right) => sha(Buffer.of(1), left, right);

function halves(leaves) {
  const middle = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  return [leaves.slice(0, middle), leaves.slice(middle)];
}

function naiveRoot(leaves) {
  return leaves.length > 1 ? parent(...halves(leaves).map(naiveRoot)) : (leaves[0] ?? sha());
}

function naivePath(index, leaves) {
  if (leaves.length === 1) return [];
  const [left, right] = halves(leaves);
  return index < left.length
    ? [...naivePath(index, left), naiveRoot(right)]
    : [...naivePath(index - left.length, right), naiveRoot(left)];
}

function naiveConsistency(count, leaves, isOldRoot = true) {
  if (count === leaves.length) return isOldRoot ? [] : [naiveRoot(leaves)];
  const [left, right] = halves(leaves);
  return count <= left.length
    ? [...naiveConsistency(count, left, isOldRoot), naiveRoot(right)]
    : [...naiveConsistency(count - left.length, right, false), naiveRoot(left)];
}

const LEAVES = Array.from({ length: 140 }, (_, index) => leafHash(Buffer.from(`event ${index}`)));
const STRANGER = leafHash(Buffer.from('stranger'));

const subtreeOf = (leaves) => (level, index) => {
  const under = leaves.slice(index * 2 ** level, (index + 1) * 2 ** level);
  expect(under).toHaveLength(2 ** level);
  return naiveRoot(under);
};

const spoiled = (proof) => [
  [...proof, STRANGER],
  ...proof.flatMap((_, at) => [proof.with(at, STRANGER), proof.toSpliced(at, 1)]),
];

/** Calls `check` with sizes between the two given, and a leaf of each. */
function forTrees(min, max, check) {
  const trees = fc
    .integer({ min, max })
    .chain((size) => fc.tuple(fc.constant(size), fc.integer({ min: 0, max: size - 1 })));
  fc.assert(
    fc.property(trees, ([size, index]) => check(size, index)),
    { seed: 6962, numRuns: 150 },
  );
}

describe('the tree', () => {
  test('a frontier has the naive root at every size, and can be taken up again from the nodes it gave', () => {
    const stored = new Map();
    const subtree = (level, index) => (level === 0 ? LEAVES[index] : stored.get(`${level}/${index}`));
    let frontier = new Frontier();
    for (const [size, leaf] of LEAVES.entries()) {
      if (size % 3 === 0) frontier = new Frontier(size, subtree);
      const root = naiveRoot(LEAVES.slice(0, size));
      expect([frontier.size, frontier.root(), rootHash(size, subtree)]).toEqual([size, root, root]);
      for (const { level, index, hash } of frontier.append(leaf)) stored.set(`${level}/${index}`, hash);
    }
  });

  test('an inclusion proof is the naive one, and proves nothing else', () =>
    forTrees(1, LEAVES.length, (size, index) => {
      const leaves = LEAVES.slice(0, size);
      const proof = inclusionProof(index, size, subtreeOf(leaves));
      expect(proof).toEqual(naivePath(index, leaves));
      const claim = { leaf: leaves[index], index, size, proof, root: naiveRoot(leaves) };
      expect(provesInclusion(claim)).toBe(true);
      const changes = [
        { leaf: STRANGER },
        { root: STRANGER },
        ...[index - 1, index + 1, index + 0.5, Number.NaN].map((index) => ({ index })),
        ...[size * 2, Number.POSITIVE_INFINITY].map((size) => ({ size })),
        ...spoiled(proof).map((proof) => ({ proof })),
      ];
      expect(changes.filter((change) => provesInclusion({ ...claim, ...change }))).toEqual([]);
    }));

  test('a consistency proof is the naive one, and proves nothing else', () =>
    forTrees(1, LEAVES.length, (size, last) => {
      const [leaves, oldSize] = [LEAVES.slice(0, size), last + 1];
      const proof = consistencyProof(oldSize, size, subtreeOf(leaves));
      expect(proof).toEqual(naiveConsistency(oldSize, leaves));
      const claim = { oldSize, size, oldRoot: naiveRoot(leaves.slice(0, oldSize)), root: naiveRoot(leaves), proof };
      expect(provesConsistency(claim)).toBe(true);
      const changes = [
        { oldRoot: STRANGER },
        { root: STRANGER },
        ...[0, size + 1].map((oldSize) => ({ oldSize })),
        ...spoiled(proof).map((proof) => ({ proof })),
      ];
      expect(changes.filter((change) => provesConsistency({ ...claim, ...change }))).toEqual([]);
    }));

  test('sizes beyond 2^32 work', () => {
    // With equal leaves, all complete subtrees of a level are equal, so a huge tree needs no storage.
    const leaf = STRANGER;
    const levels = [leaf];
    while (levels.length < 54) levels.push(parent(levels.at(-1), levels.at(-1)));
    const subtree = (level) => levels[level];
    expect(rootHash(2 ** 40 + 2 ** 33 + 1, subtree)).toEqual(parent(levels[40], parent(levels[33], leaf)));
    expect(new Frontier(2 ** 40 - 1, subtree).append(leaf).at(-1)).toEqual({ level: 40, index: 0, hash: levels[40] });

    forTrees(2 ** 32, Number.MAX_SAFE_INTEGER, (size, index) => {
      const [root, oldSize] = [rootHash(size, subtree), index + 1];
      expect(provesInclusion({ leaf, index, size, root, proof: inclusionProof(index, size, subtree) })).toBe(true);
      const proof = consistencyProof(oldSize, size, subtree);
      expect(provesConsistency({ oldSize, size, oldRoot: rootHash(oldSize, subtree), root, proof })).toBe(true);
    });
  });

  test('a proof that cannot exist is refused', () => {
    const subtree = subtreeOf(LEAVES);
    expect(() => inclusionProof(3, 3, subtree)).toThrow('has no leaf 3');
    expect(() => consistencyProof(4, 3, subtree)).toThrow('from 4 leaves to 3');
    expect(() => consistencyProof(0, 3, subtree)).toThrow('from 0 leaves to 3');
    expect(() => new Frontier(3)).toThrow('needs its stored hashes');
  });
});

describe('notes and checkpoints', () => {
  const signer = (name) => {
    const { publicKey, privateKey } = generateKeyPairSync('ed25519');
    return { name, publicKey, privateKey, key: verifierKey(name, publicKey) };
  };
  const [log, witness] = [signer('example.test/log'), signer('witness')];
  const head = { origin: log.name, size: 2 ** 40, root: STRANGER };
  const note = signCheckpoint(head, log.privateKey);
  const text = note.slice(0, note.indexOf('\n\n') + 1);
  const signatureBy = ({ name, privateKey }, signed = text) =>
    signNote(signed, name, privateKey).slice(signed.length + 1);

  test('what was signed opens', () => {
    expect(openCheckpoint(note, [witness.key, log.key])).toEqual(head);
    expect(parseCheckpoint(note)).toEqual(head);
    expect(parseVerifierKey(log.key).publicKey.equals(log.publicKey)).toBe(true);
    const prose = 'é 😀\n\n— not a signature\n';
    expect(openNote(signNote(prose, log.name, log.privateKey), [log.key])).toEqual({ text: prose, name: log.name });
  });

  test('no character of a note or a key can be changed, added or dropped', () => {
    const mutations = (whole) =>
      [...whole]
        .flatMap((_, at) =>
          ['', 'A', 'B', '=', ' ', '\n', '\r'].flatMap((put) =>
            [at, at + 1].map((end) => whole.slice(0, at) + put + whole.slice(end)),
          ),
        )
        .filter((each) => each !== whole);
    for (const each of mutations(note)) expect(() => openNote(each, [log.key]), each).toThrow(BadProof);
    for (const each of mutations(log.key)) expect(() => parseVerifierKey(each), each).toThrow(BadProof);
  });

  test('others may sign too, but the origin must', () => {
    const cosigned = `${text}\n${signatureBy(witness)}${signatureBy(log)}`;
    expect(openCheckpoint(cosigned, [log.key])).toEqual(head);
    expect(openCheckpoint(cosigned, [log.key, witness.key])).toEqual(head);
    expect(() => openCheckpoint(cosigned, [witness.key])).toThrow('signed by witness, not by its origin');
    expect(() => openCheckpoint(note, [signer(log.name).key])).toThrow('not signed by a known key');
    expect(() => openNote(note + signatureBy(witness, 'other\n'), [log.key, witness.key])).toThrow('does not match');
    expect(() => openNote(note + signatureBy(witness).repeat(100), [log.key])).toThrow('more than 100');
  });

  test('a lone surrogate cannot stand in for the replacement character that was signed', () => {
    const signed = signNote('\ufffd\n', log.name, log.privateKey);
    expect(() => openNote(signed.replace('\ufffd', '\ud800'), [log.key])).toThrow('lone surrogate');
  });

  test('what a verifier would refuse is not signed', () => {
    const changes = [{ origin: 'a b' }, { origin: 'a+b' }, { size: -1 }, { size: 2 ** 53 }, { root: Buffer.alloc(31) }];
    for (const change of changes)
      expect(() => signCheckpoint({ ...head, ...change }, log.privateKey)).toThrow(BadProof);
    expect(() => signNote('unfinished', log.name, log.privateKey)).toThrow('newline');
    expect(() => verifierKey('a', generateKeyPairSync('x25519').publicKey)).toThrow('not an Ed25519');
  });

  test.each(['01', '+1', '1.0', '1e3', ' 1', ''])('"%s" is no size', (size) => {
    expect(() => parseCheckpoint(text.replace(String(head.size), size))).toThrow(BadProof);
  });
});
