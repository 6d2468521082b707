import { replacingBuild } from '../platform/build.ts';
import { buildReplaced } from '../protocol/problem.ts';

/** Chunks are named by their content, so after an upgrade an import fails rather than mix two builds. */
export function refuseOtherBuild(error: unknown): never {
  const installed = replacingBuild();
  throw installed ? buildReplaced(installed) : error;
}
