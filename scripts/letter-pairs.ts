// Prints the table of src/ledger/secrets/rules/randomness.ts, from the words in TypeScript's and Node's declarations.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDERS = ['node_modules/typescript', 'node_modules/@types/node'];
const EDGE = 26;
const MAX_BITS = 13;

const frequencies = new Map<string, number>();
for (const folder of FOLDERS) {
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!name.endsWith('.d.ts')) continue;
    for (const found of readFileSync(join(folder, name), 'utf8').match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []) {
      const word = found.toLowerCase();
      frequencies.set(word, (frequencies.get(word) ?? 0) + 1);
    }
  }
}

const counts = Array.from({ length: EDGE + 1 }, () => new Array<number>(EDGE + 1).fill(0));
for (const [word, frequency] of frequencies) {
  let row = counts[EDGE] as number[];
  for (const letter of [...Array.from(word, (each) => each.charCodeAt(0) - 97), EDGE]) {
    // A word that stands once may be a piece of a hash, and the commonest words must not drown the rest.
    row[letter] = (row[letter] as number) + Math.log2(frequency);
    row = counts[letter] as number[];
  }
}

for (const row of counts) {
  const total = row.reduce((sum, count) => sum + count);
  console.log(row.map((count) => Math.min(MAX_BITS, Math.round(Math.log2(total / count))).toString(16)).join(''));
}
