// The changes to files that a shell script spells out, as in `cd src && cat > tax.py <<EOF`. Nothing is run.
import { posix } from 'node:path';
import { type AndOr, type Command, type PipelineNode, parse, type Redirection, type Statement } from 'unbash';
import { type FileChange, resolveFrom } from '../../formats/shared/edit.ts';
import { PROGRAMS, written } from './programs.ts';
import { textOfHeredoc, valueOfWord } from './words.ts';

export interface ScriptChange extends FileChange {
  /** The script can succeed without making it, as in a branch of `if`, after `||`, or in a Python program. */
  isConditional: boolean;
  /** Another command comes after it, so the script's exit status may not be its own. */
  isFollowed?: boolean;
}

interface Shell {
  /** Undefined after a `cd` to a place that cannot be known. */
  folder: string | undefined;
  variables: Map<string, string>;
  isConditional: boolean;
}

/** Each runs the command that follows it. */
const WRAPPERS = new Set<unknown>(['sudo', 'command', 'env', 'exec']);
const SHELLS = new Set<unknown>(['sh', 'bash', 'zsh', 'dash']);
const TESTS = new Set<unknown>(['test', '[', 'grep', 'false']);
/** Of shells that start shells. */
const DEEPEST = 4;
/** Each assignment can double a value. */
const LONGEST_VALUE = 100_000;
/** In bytes. No file has a longer name or path, and the functions that look for one would throw. */
const LONGEST = { name: 255, path: 1023 };

const subshellOf = (shell: Shell): Shell => ({ ...shell, variables: new Map(shell.variables) });

function isTest(node: PipelineNode): boolean {
  if (node.type === 'Pipeline') return node.commands.some(isTest);
  return node.type === 'TestCommand' || (node.type === 'Command' && TESTS.has(node.name?.value));
}

function pathIn({ folder }: Shell, path: string | undefined): string | undefined {
  if (!path || path.startsWith('/dev/') || (folder === undefined && !posix.isAbsolute(path))) return undefined;
  const whole = resolveFrom(folder, path);
  const isPossible =
    Buffer.byteLength(whole) <= LONGEST.path &&
    whole.split('/').every((name) => Buffer.byteLength(name) <= LONGEST.name && !name.includes('\0'));
  return isPossible ? whole : undefined;
}

/** Each method follows one construct, and returns what it prints if that is known. */
class Interpreter {
  readonly changes: ScriptChange[] = [];
  private depth = 0;
  /** How many of the changes were made before the latest command. */
  followed = 0;

  script(text: string, shell: Shell): void {
    if (this.depth++ < DEEPEST) this.list(parse(text).commands, shell);
    this.depth--;
  }

  /** What one statement prints stands in the output, whatever the others print around it. */
  private list(statements: readonly Statement[], shell: Shell): string | undefined {
    const outputs = statements.flatMap(({ command }) => this.node(command, shell) ?? []);
    return outputs.length > 0 ? outputs.join('') : undefined;
  }

  private node(node: PipelineNode | AndOr, shell: Shell, input?: string): string | undefined {
    switch (node.type) {
      case 'Command':
        return this.redirected(node.redirects, shell, input, (text) => this.command(node, shell, text));
      case 'Redirected':
        return this.redirected(node.redirects, shell, input, (text) => this.node(node.command, shell, text));
      case 'Pipeline':
        return node.commands.reduce((piped, command) => this.node(command, subshellOf(shell), piped), input);
      case 'AndOr':
        return this.chain(node, shell);
      case 'BraceGroup':
        return this.list(node.body.commands, shell);
      case 'Subshell':
        return this.list(node.body.commands, subshellOf(shell));
      case 'If':
        return this.branches([node.then, ...node.elif.map(({ then }) => then), node.else], shell);
      case 'Case':
        return this.branches(
          node.items.map(({ body }) => body),
          shell,
        );
      case 'For':
        shell.variables.delete(node.name.value);
        return this.branches([node.body], shell);
      case 'While':
        return this.branches([node.body], shell);
      default:
        return undefined;
    }
  }

  private branches(bodies: ({ commands: readonly Statement[] } | undefined)[], shell: Shell): undefined {
    for (const body of bodies) this.list(body?.commands ?? [], { ...subshellOf(shell), isConditional: true });
  }

  private chain({ commands, operators }: AndOr, shell: Shell): undefined {
    const { isConditional } = shell;
    for (const [at, command] of commands.entries()) {
      this.node(command, shell);
      shell.isConditional ||= operators[at] === '||' || isTest(command);
    }
    shell.isConditional = isConditional;
  }

  private redirected(
    redirects: readonly Redirection[],
    shell: Shell,
    piped: string | undefined,
    run: (input: string | undefined) => string | undefined,
  ): string | undefined {
    let input = piped;
    let file: { path: string | undefined; isAppended: boolean } | undefined;
    for (const redirect of redirects) {
      const { operator, descriptor } = redirect;
      const isInput = operator.startsWith('<');
      if (descriptor && (descriptor.type !== 'FileDescriptor' || descriptor.value !== (isInput ? 0 : 1))) continue;
      const target =
        'target' in redirect && redirect.target ? valueOfWord(redirect.target, shell.variables) : undefined;
      if (redirect.type === 'HereDoc') input = textOfHeredoc(redirect, shell.variables);
      else if (isInput) input = operator === '<<<' && target !== undefined ? `${target}\n` : undefined;
      else file = { path: operator === '>&' ? undefined : pathIn(shell, target), isAppended: operator.endsWith('>>') };
    }
    const output = run(input);
    if (!file) return output;
    if (file.path && output !== undefined) this.add(written(file.path, output, file.isAppended), shell);
    return undefined;
  }

  private command(command: Command, shell: Shell, input: string | undefined): string | undefined {
    const { variables } = shell;
    this.followed = this.changes.length;
    for (const each of command.name ? command.args : command.prefix) {
      if (each.type !== 'Assignment') continue;
      const value = each.value.type === 'Word' && !each.append ? valueOfWord(each.value, variables) : undefined;
      if (value === undefined || value.length > LONGEST_VALUE) variables.delete(each.name);
      else variables.set(each.name, value);
    }
    const words = [command.name, ...command.args].map((word) =>
      word?.type === 'Word' ? valueOfWord(word, variables) : undefined,
    );
    const [program = '', ...args] = words.slice(words.findIndex((word) => !WRAPPERS.has(word)));
    const name = posix.basename(program);
    if (name === 'cd' || name === 'pushd' || name === 'popd') {
      shell.folder = args.at(-1) === '-' || shell.isConditional ? undefined : pathIn(shell, args.at(-1));
      variables.delete('PWD');
    } else if (SHELLS.has(name)) {
      const script = args.length === 0 ? input : /^-\w*c$/.test(args[0] ?? '') ? args[1] : undefined;
      this.script(script ?? '', subshellOf(shell));
    }
    const { output, changes = [], isUnsure } = PROGRAMS.get(name)?.({ args, input }) ?? {};
    for (const change of changes) this.add(change, isUnsure ? { ...shell, isConditional: true } : shell);
    return output;
  }

  private add(change: FileChange, shell: Shell): void {
    const path = pathIn(shell, change.path);
    const { isConditional } = shell;
    if (path) this.changes.push({ ...change, path, movedFrom: pathIn(shell, change.movedFrom), isConditional });
  }
}

/** In the order made. Paths are resolved from `folder`, and stay relative if the transcript names none. */
export function changesInScript(script: string, folder: string | undefined): ScriptChange[] {
  const home = /^(\/(home|Users)\/[^/]+|\/root)(?=\/|$)/.exec(folder ?? '')?.[0];
  const variables = new Map<string, string>();
  if (folder !== undefined) variables.set('PWD', folder);
  if (home !== undefined) variables.set('HOME', home);
  const interpreter = new Interpreter();
  interpreter.script(script, { folder: folder ?? '.', variables, isConditional: false });
  return interpreter.changes.map((change, at) => ({ ...change, isFollowed: at < interpreter.followed }));
}
