// Which files of a folder are compiled together: that goes by package clause, `_test`, and build constraints.
import { remember } from '../../../platform/collections.ts';
import { Flag, has, packageOf, type SymbolFact } from '../../facts/facts.ts';
import { fileNameOf, folderOf } from '../../folders.ts';
import type { Placed, Reach } from '../language.ts';
import { words } from '../natives.ts';

const UNIXES = words('aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris');
const SYSTEMS = [...UNIXES, ...words('js plan9 wasip1 windows zos')];
const PROCESSORS = [
  ...words('386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm'),
];
const ALSO_BUILDS: Record<string, string> = { android: 'linux', illumos: 'solaris', ios: 'darwin' };
const SUFFIX = new RegExp(`(?:_(${SYSTEMS.join('|')}))?(?:_(${PROCESSORS.join('|')}))?(?:_test)?\\.go$`);

const platformsByFile = new WeakMap<Placed, bigint>();
const platformsByConstraint = new Map<string, bigint>();

/** Truth with a middle value, for tags that are not a platform's. */
function holds(tokens: string[], truthOf: (tag: string) => number): number {
  let at = 0;
  const joined = (operator: string, operand: () => number, combine: (a: number, b: number) => number): number => {
    let truth = operand();
    while (tokens[at] === operator && ++at) truth = combine(truth, operand());
    return truth;
  };
  const any = (): number => joined('||', () => joined('&&', one, Math.min), Math.max);
  const one = (): number => {
    const token = tokens[at++] ?? '';
    if (token === '!') return 1 - one();
    if (token !== '(') return truthOf(token);
    const truth = any();
    at++;
    return truth;
  };
  return any();
}

/** One bit for each platform on which a file may be built. */
function platformsOf(file: Placed): bigint {
  return remember(platformsByFile, file, () => findPlatforms(file));
}

function findPlatforms({ path, facts }: Placed): bigint {
  const [, ...suffixes] = SUFFIX.exec(fileNameOf(path)) ?? [];
  const constraint = [...suffixes, facts.condition && `(${facts.condition})`].filter(Boolean).join('&&');
  return remember(platformsByConstraint, constraint, () => {
    const tokens = constraint.match(/&&|\|\||[!()]|[\w.]+/g) ?? [];
    let bits = 0n;
    for (const system of SYSTEMS) {
      for (const processor of PROCESSORS) {
        const own = [system, processor, ALSO_BUILDS[system], UNIXES.has(system) && 'unix'];
        const truthOf = (tag: string): number =>
          own.includes(tag) ? 1 : tag === 'unix' || SYSTEMS.includes(tag) || PROCESSORS.includes(tag) ? 0 : 0.5;
        bits = (bits << 1n) | (holds(tokens, truthOf) > 0 ? 1n : 0n);
      }
    }
    return bits;
  });
}

const isTest = ({ path }: Placed): boolean => path.endsWith('_test.go');
const isIgnored = ({ facts }: Placed): boolean => facts.condition === 'ignore';

function packageNameOf({ facts }: Placed): string | undefined {
  return facts.symbols[0] && packageOf(facts.symbols[0]);
}

export function reach(from: Placed, to: Placed, symbol: SymbolFact): Reach {
  if (from === to) return 'sure';
  const isNear = folderOf(from.path) === folderOf(to.path);
  if (!isNear && !/^\p{Lu}/u.test(symbol.name)) return 'no';
  if ((platformsOf(from) & platformsOf(to)) === 0n) return 'no';
  // Any code can call a test's or a program's method through an interface.
  if (!has(symbol, Flag.packaged)) return 'sure';
  if ((isTest(to) && !(isTest(from) && isNear)) || (isIgnored(to) && !isIgnored(from))) return 'no';
  const [ours, theirs] = [packageNameOf(from), packageOf(symbol)];
  const isImportable = theirs !== 'main' && !theirs.endsWith('_test');
  return isImportable || (isNear && (!ours || ours.startsWith(theirs))) ? 'sure' : 'no';
}
