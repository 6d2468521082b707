// The Merkle tree of RFC 6962, over hashes that the caller stores.
// Sizes may pass 2^32, where JavaScript's bit operators wrap, so positions are worked out by arithmetic.
import { sha256 as hashOf } from '../bytes.ts';

export const HASH_BYTES = 32;

/** The hash of the complete subtree of 2^level leaves that is `index`th on its level. Level 0 is the leaves. */
export type Subtree = (level: number, index: number) => Buffer;

export interface TreeNode {
  level: number;
  index: number;
  hash: Buffer;
}

/** The leaves from `start` up to, and without, `end`. */
interface Span {
  start: number;
  end: number;
}

const LEAF_PREFIX = Buffer.of(0);
const NODE_PREFIX = Buffer.of(1);

// Through a string, since a buffer that native code makes costs more than the hash.
const sha256 = (...parts: Uint8Array[]): Buffer => Buffer.from(hashOf('binary', parts), 'binary');
const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
const isLeafOf = (index: number, size: number): boolean => isCount(index) && isCount(size) && index < size;
const areHashes = (hashes: Buffer[]): boolean => hashes.every((each) => each.length === HASH_BYTES);

export function leafHash(bytes: Uint8Array): Buffer {
  return sha256(LEAF_PREFIX, bytes);
}

export function nodeHash(left: Uint8Array, right: Uint8Array): Buffer {
  return sha256(NODE_PREFIX, left, right);
}

export function rootHash(size: number, subtree: Subtree): Buffer {
  return new Frontier(size, subtree).root();
}

export function inclusionProof(index: number, size: number, subtree: Subtree): Buffer[] {
  if (!isLeafOf(index, size)) throw new RangeError(`a tree of ${size} leaves has no leaf ${index}`);
  return siblingsOf(index, size).map((span) => spanHash(span, subtree));
}

/** There is no proof from the empty tree: it commits to nothing. */
export function consistencyProof(oldSize: number, size: number, subtree: Subtree): Buffer[] {
  if (!isLeafOf(oldSize - 1, size)) throw new RangeError(`no proof leads from ${oldSize} leaves to ${size}`);
  const { shared, siblings } = pathFromOldTree(oldSize, size);
  return (shared.start === 0 ? siblings : [shared, ...siblings]).map((span) => spanHash(span, subtree));
}

/** `leaf` is the leaf's hash. */
export function provesInclusion(claim: {
  leaf: Buffer;
  index: number;
  size: number;
  proof: Buffer[];
  root: Buffer;
}): boolean {
  const { leaf, index, size, proof, root } = claim;
  if (!isLeafOf(index, size) || !areHashes([leaf, root, ...proof])) return false;
  const siblings = siblingsOf(index, size);
  return proof.length === siblings.length && climb(leaf, index, siblings, proof).equals(root);
}

/** False for an `oldSize` of 0, as with other verifiers: the empty tree vouches for nothing. */
export function provesConsistency(claim: {
  oldSize: number;
  size: number;
  oldRoot: Buffer;
  root: Buffer;
  proof: Buffer[];
}): boolean {
  const { oldSize, size, oldRoot, root, proof } = claim;
  if (!isLeafOf(oldSize - 1, size) || !areHashes([oldRoot, root, ...proof])) return false;
  const { shared, siblings } = pathFromOldTree(oldSize, size);
  const [first, ...hashes] = shared.start === 0 ? [oldRoot, ...proof] : proof;
  if (!first || hashes.length !== siblings.length) return false;
  const impliedOldRoot = hashes
    .filter((_, step) => (siblings[step] as Span).start < shared.start)
    .reduce((right, left) => nodeHash(left, right), first);
  return impliedOldRoot.equals(oldRoot) && climb(first, shared.start, siblings, hashes).equals(root);
}

/** The right edge of a tree: all that is needed to add leaves and to know the root. */
export class Frontier {
  size: number;
  private readonly peaks: Buffer[];

  /** `subtree` is read here and never again. An empty tree needs none. */
  constructor(size = 0, subtree?: Subtree) {
    if (!isCount(size)) throw new RangeError(`a tree cannot have ${size} leaves`);
    if (size > 0 && !subtree) throw new RangeError(`a tree of ${size} leaves needs its stored hashes`);
    this.size = size;
    this.peaks = subtree ? peaksOf({ start: 0, end: size }, subtree) : [];
  }

  /** Adds a leaf's hash, and gives the inner nodes that it completed, lowest first. */
  append(leaf: Buffer): TreeNode[] {
    const completed: TreeNode[] = [];
    let node: TreeNode = { level: 0, index: this.size, hash: leaf };
    while (node.index % 2 === 1) {
      const left = this.peaks.pop() as Buffer;
      node = { level: node.level + 1, index: (node.index - 1) / 2, hash: nodeHash(left, node.hash) };
      completed.push(node);
    }
    this.peaks.push(node.hash);
    this.size += 1;
    return completed;
  }

  root(): Buffer {
    return joinPeaks(this.peaks);
  }
}

/** The level of the largest complete subtree that `count` leaves can fill. Math.log2 rounds up near 2^53. */
function levelWithin(count: number): number {
  let level = 0;
  while (2 ** (level + 1) <= count) level += 1;
  return level;
}

/** The hashes of the complete subtrees that make up a node of the tree, from left to right. */
function peaksOf({ start, end }: Span, subtree: Subtree): Buffer[] {
  const peaks: Buffer[] = [];
  for (let at = start; at < end; ) {
    const level = levelWithin(end - at);
    peaks.push(subtree(level, at / 2 ** level));
    at += 2 ** level;
  }
  return peaks;
}

function joinPeaks(peaks: Buffer[]): Buffer {
  return peaks.length === 0 ? sha256() : peaks.reduceRight((right, left) => nodeHash(left, right));
}

function spanHash(span: Span, subtree: Subtree): Buffer {
  return joinPeaks(peaksOf(span, subtree));
}

/** Walks from the root towards a leaf until it is `there`. Gives that node, and the siblings from it upwards. */
function descend(index: number, size: number, there: (node: Span) => boolean): { node: Span; siblings: Span[] } {
  const siblings: Span[] = [];
  let node: Span = { start: 0, end: size };
  while (!there(node)) {
    const middle = node.start + 2 ** levelWithin(node.end - node.start - 1);
    const left = { start: node.start, end: middle };
    const right = { start: middle, end: node.end };
    siblings.unshift(index < middle ? right : left);
    node = index < middle ? left : right;
  }
  return { node, siblings };
}

function siblingsOf(index: number, size: number): Span[] {
  return descend(index, size, ({ start, end }) => end - start === 1).siblings;
}

/** `shared` is the highest node that ends the old tree. If it starts at 0 it is the old root, which proofs omit. */
function pathFromOldTree(oldSize: number, size: number): { shared: Span; siblings: Span[] } {
  const { node, siblings } = descend(oldSize - 1, size, ({ end }) => end === oldSize);
  return { shared: node, siblings };
}

/** The root implied by the node that starts at leaf `start`, and by one hash for each of its siblings. */
function climb(node: Buffer, start: number, siblings: Span[], hashes: Buffer[]): Buffer {
  return hashes.reduce(
    (own, sibling, step) => ((siblings[step] as Span).start < start ? nodeHash(sibling, own) : nodeHash(own, sibling)),
    node,
  );
}
