import ignore, { type Ignore } from 'ignore';

/** The ignore rules in force in one folder, over paths from the top of the repository. */
export class IgnoreRules {
  private constructor(
    private readonly matcher: Ignore,
    private readonly ignoreCase: boolean,
  ) {}

  static none(ignoreCase: boolean): IgnoreRules {
    return new IgnoreRules(ignore({ ignoreCase, allowRelativePaths: true }), ignoreCase);
  }

  /** These rules, overridden by those of the ignore file in `folder`. */
  with(folder: string, text: string): IgnoreRules {
    const patterns = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
    if (patterns.length === 0) return this;
    const rules = IgnoreRules.none(this.ignoreCase);
    rules.matcher.add(this.matcher).add(folder ? patterns.map((pattern) => rebase(pattern, folder)) : patterns);
    return rules;
  }

  /** `included` means that a `!` rule names the path, and `undefined` that no rule does. */
  verdict(path: string, isFolder: boolean): 'ignored' | 'included' | undefined {
    const { ignored, unignored } = this.matcher.test(isFolder ? `${path}/` : path);
    return ignored ? 'ignored' : unignored ? 'included' : undefined;
  }
}

/** Rewrites a pattern of a nested ignore file so that it means the same at the top. */
function rebase(pattern: string, folder: string): string {
  const negation = pattern.startsWith('!') ? '!' : '';
  const body = pattern.slice(negation.length);
  const isAnchored = /\/./.test(body.trimEnd());
  return `${negation}/${folder.replace(/[\\*?[\]]/g, '\\$&')}/${isAnchored ? body.replace(/^\//, '') : `**/${body}`}`;
}
