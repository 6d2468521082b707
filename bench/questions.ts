// What to ask about a corpus. The names come from its text, so that no tool under test chooses them.
import { git } from './command.ts';
import { evenSample } from './sample.ts';

export interface Syntax {
  /** The git pathspec of the source files. */
  files: string;
  /** An extended regular expression for the start of a top-level definition, ending with its name. */
  definition: string;
  /** Source that defines both functions. The call is on its last line. */
  defineAndCall(callee: string, caller: string): string;
}

export const TYPESCRIPT: Syntax = {
  files: '*.ts',
  definition: '^export (const|function|class) [[:alnum:]_$]+',
  defineAndCall: (callee, caller) => `export function ${callee}() {}\nexport function ${caller}() { ${callee}(); }`,
};

export const PYTHON: Syntax = {
  files: '*.py',
  definition: '^(def|class) [[:alnum:]_]+',
  defineAndCall: (callee, caller) => `def ${callee}(): pass\ndef ${caller}(): ${callee}()`,
};

export interface Subject {
  name: string;
  path: string;
}

/** Up to `count` definitions with different names, evenly spread over the tree, and the same on every run. */
export async function pickSubjects(root: string, syntax: Syntax, count: number): Promise<Subject[]> {
  const found = await git(root, 'grep', '-E', '--only-matching', '--null', syntax.definition, '--', syntax.files);
  const byName = new Map<string, Subject>();
  for (const [, path, name] of found.matchAll(/^(.+)\0.* (\S+)$/gm))
    if (path && name && !byName.has(name)) byName.set(name, { name, path });
  return evenSample([...byName.values()], count);
}
