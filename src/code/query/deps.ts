import type { Input } from '../../protocol/operations.ts';
import { paginate } from '../../protocol/paging.ts';
import type { Dependency, DepsResult } from '../../protocol/results.ts';
import { importersOf, importsOf } from './imports.ts';
import { type Asking, sourcePath, unitAt } from './paths.ts';

export async function deps(asking: Asking, input: Input<'deps'>): Promise<DepsResult> {
  const { view } = asking;
  const path = sourcePath(asking, input.path);
  const unit = await unitAt(view, path);
  const imports = unit ? importsOf(view, unit) : [];
  const importers = await importersOf(view, [path]);
  const items = [
    ...imports.map((edge): Dependency => ({ direction: 'import', ...edge })),
    ...importers.map((edge): Dependency => ({ direction: 'importer', ...edge })),
  ];
  return { ...paginate(items, input), imports: imports.length, importers: importers.length };
}
