// Each corpus's oracle, made once for each version of the corpus, of its type checker and of the code here.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Corpus, CorpusName } from '../corpora.ts';
import { cachedFolder } from '../folders.ts';
import { go } from './go.ts';
import { assemble, type Checker, type Oracle } from './oracle.ts';
import { python } from './python.ts';
import { typescript } from './typescript.ts';

const CHECKERS: Record<CorpusName, Checker> = {
  rxjs: typescript,
  effect: typescript,
  'hls.js': typescript,
  hardhat: typescript,
  Django: python,
  Go: go,
};
const SHARED_SOURCES = ['oracle.ts', '../sample.ts'];
/** A call of a class reaches these, while the checker names only the class. Right sites would count as wrong. */
const CONSTRUCTORS = new Set(['__init__', '__new__']);
const FILE = 'oracle.json';

function withoutConstructors(oracle: Oracle): Oracle {
  const definitions = oracle.definitions.filter(({ name }) => !CONSTRUCTORS.has(name));
  return { ...oracle, definitions, calledInAll: oracle.calledInAll - (oracle.definitions.length - definitions.length) };
}

export async function consult(corpus: Corpus): Promise<Oracle> {
  const { sources, version, mostDefinitions, check } = CHECKERS[corpus.name];
  const hash = createHash('sha256').update(`${corpus.version}\0${version}\0`);
  for (const source of [...SHARED_SOURCES, ...sources]) hash.update(readFileSync(new URL(source, import.meta.url)));
  const folder = await cachedFolder(`oracle-${corpus.name}-${hash.digest('hex').slice(0, 16)}`, async (staged) => {
    const oracle = assemble(await check(await corpus.copy()), mostDefinitions);
    if (oracle.definitions.length === 0) throw new Error(`${oracle.judge} found no calls in ${corpus.name}.`);
    writeFileSync(join(staged, FILE), JSON.stringify(oracle));
  });
  return withoutConstructors(JSON.parse(readFileSync(join(folder, FILE), 'utf8')) as Oracle);
}
