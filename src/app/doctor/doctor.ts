// The `doctor` command. Each check stands alone, so that one failure hides no other.
import { errorMessage } from '../../platform/errors.ts';
import type { Home } from '../../platform/home.ts';
import { clip } from '../../platform/text.ts';
import type { DoctorItem, DoctorResult, Verdict } from '../../protocol/installation-results.ts';
import { Problem } from '../../protocol/problem.ts';
import { broken, type Check } from './check.ts';
import { CHECKS } from './registry.ts';

const DETAIL_CHARACTERS = 1000;

async function verdictsOf(check: Check, home: Home): Promise<Verdict[]> {
  try {
    return await check.run(home);
  } catch (error) {
    if (error instanceof Problem) return [broken(error.message, error.remedy)];
    const remedy = 'Correct what that names. If nothing is wrong there, report this message as a bug.';
    return [broken(`The check failed: ${errorMessage(error)}`, remedy)];
  }
}

export async function doctor(home: Home): Promise<DoctorResult> {
  const items: DoctorItem[] = [];
  // In turn: a check that keeps the thread busy would use up the time limit of another.
  for (const check of CHECKS) {
    for (const verdict of await verdictsOf(check, home))
      items.push({ check: check.name, ...verdict, detail: clip(verdict.detail, DETAIL_CHARACTERS) });
  }
  return { items, total: items.length };
}
