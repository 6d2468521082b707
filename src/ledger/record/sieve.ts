// Decides, draft by draft through one source, what `ledger.exclude` keeps out.
import type { Ledger } from '../context.ts';
import type { Excludes } from '../exclusions.ts';
import type { Draft } from '../formats/format.ts';
import { pushRecent } from '../formats/shared/memory.ts';
import { filesShownBy } from '../formats/shown-files.ts';
import type { SieveState } from '../store/sources.ts';

const REMEMBERED_CALLS = 256;

function pathsOf({ kind, data, setting }: Draft): string[] {
  const edited = kind === 'edit' && typeof data.absolutePath === 'string' ? [data.absolutePath] : [];
  return [...edited, ...filesShownBy(kind, data, setting.cwd)];
}

export class Sieve {
  /** Whether the agent was last seen working in an excluded place. Undefined while that is not known. */
  isInside: boolean | undefined = false;
  private readonly calls: string[] = [];

  constructor(
    private readonly ledger: Ledger,
    private readonly excludes: Excludes,
    state?: SieveState,
  ) {
    if (!this.isInUse) return;
    // The setting may have grown since the last pass, so "outside" is not carried over.
    this.isInside = state?.isInside || undefined;
    // guard: excluded-call
    this.calls = [...(state?.calls ?? [])];
  }

  get state(): SieveState {
    return { isInside: this.isInside === true, calls: this.calls };
  }

  async keepsOut(draft: Draft): Promise<boolean> {
    if (!this.isInUse) return false;
    const { kind, data, setting } = draft;
    if (setting.cwd !== undefined || setting.remote !== undefined)
      this.isInside = await this.isExcluded(setting.cwd ?? '', setting.remote);
    // Another hash leaves it unknown, since it may be that of a folder below an excluded one.
    else if (setting.projectHash && this.excludes({ folder: '', projectHash: setting.projectHash }))
      this.isInside = true;
    // guard: exclusion
    if (this.isInside) return true;

    // A call holds the text that it writes, and its result the text that it read.
    const callId = typeof data.callId === 'string' && kind !== 'edit' ? data.callId : undefined;
    if (callId !== undefined && this.calls.includes(callId)) return true;
    const touches = (await Promise.all(pathsOf(draft).map((path) => this.isExcluded(path)))).includes(true);
    if (touches && callId !== undefined) pushRecent(this.calls, callId, REMEMBERED_CALLS);
    return touches;
  }

  private get isInUse(): boolean {
    return this.ledger.settings.exclude.length > 0;
  }

  private async isExcluded(path: string, remote?: string): Promise<boolean> {
    return this.excludes(await this.ledger.repositories.locate(path, remote));
  }
}
