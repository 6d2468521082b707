// The command line, built from the table of operations.
import { Argument, Command, CommanderError, Option } from 'commander';
import { type CallOptions, Client } from '../app/client.ts';
import { receiptOf } from '../app/receipt.ts';
import { build } from '../platform/build.ts';
import { remember } from '../platform/collections.ts';
import { type OperationName, operation, operationNames } from '../protocol/operations.ts';
import { checkInput, type Parameter } from '../protocol/parameters.ts';
import { Problem, toFailure } from '../protocol/problem.ts';
import { argumentOf, COMMON_FLAGS, flagOf, GROUPS, isFromStdin, MCP_COMMAND, nameOf, UI_COMMAND } from './flags.ts';
import { printFailure, printReply, write } from './output.ts';
import { progressBar } from './progress.ts';
import type { ServedPage } from './ui.ts';

interface Common {
  root?: string;
  db?: string;
  daemon: boolean;
  json?: boolean;
  strict?: boolean;
}

interface ServerOptions {
  root?: string;
  db?: string;
  useDaemon: boolean;
}

/** The other front ends, which are loaded only when their command is run. */
export interface Servers {
  mcp(options: ServerOptions & { hasExtras: boolean }): Promise<void>;
  ui(port: number, options: ServerOptions & { store?: string | true }): Promise<ServedPage>;
}

const usesDaemon = ({ daemon }: Common): boolean => daemon && /^(0|false|)$/.test(process.env.CANDOR_NO_DAEMON ?? '');

function examples(lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  candor ${line}`).join('\n')}`;
}

function addParameter(command: Command, name: string, parameter: Parameter): void {
  const about = parameter.choices ? `${parameter.about} One of: ${parameter.choices.join(', ')}.` : parameter.about;
  if (isFromStdin(parameter)) return;
  if (parameter.positional) {
    command.addArgument(new Argument(argumentOf(name, parameter), about));
    return;
  }
  const option = new Option(flagOf(name, parameter), about).makeOptionMandatory(parameter.required === true);
  // What is not a number is passed on as it is, for the one check of inputs to refuse.
  if (parameter.type === 'count') option.argParser((value) => (/^\d+$/.test(value) ? Number(value) : value));
  if (parameter.type === 'list') option.argParser((value, earlier: string[] = []) => [...earlier, value]);
  command.addOption(option);
}

async function inputOf(name: OperationName, command: Command): Promise<Record<string, unknown>> {
  const parameters = Object.entries(operation(name).parameters);
  // Commander gives a flag to the parent command when that has one of the same name.
  const flags = Object.entries(command.optsWithGlobals()).filter(([key]) => parameters.some(([own]) => own === key));
  const positionals = parameters
    .filter(([, { positional }]) => positional)
    .map(([key], at) => [key, command.processedArgs[at]]);
  const [text] = parameters.find(([, parameter]) => isFromStdin(parameter)) ?? [];
  const read = text ? [[text, await (await import('./person.ts')).readStdin(text)]] : [];
  return Object.fromEntries([...flags, ...positionals, ...read]);
}

async function callerOf(
  name: OperationName,
  isWatching: boolean,
  onOutput: () => void,
): Promise<CallOptions['caller']> {
  if (!/^(ledger|installation)$/.test(operation(name).scope)) return undefined;
  const { confirm, watching } = await import('./person.ts');
  return { origin: 'cli', confirm, watching: isWatching ? watching(onOutput) : undefined };
}

async function run(name: OperationName, command: Command): Promise<void> {
  const common = command.optsWithGlobals<Common>();
  const input = await inputOf(name, command);
  checkInput(operation(name).parameters, input, { nameOf, remedy: askForHelp(command) });
  const useDaemon = usesDaemon(common);
  if (input.background && !useDaemon)
    throw new Problem('bad-usage', {
      cause: '--background starts a daemon, and daemons are turned off.',
      remedy: 'Use --watch.',
    });
  const client = new Client({ useDaemon, cleansUp: useDaemon, background: false });
  const bar = progressBar(process.stderr);
  const caller = await callerOf(name, input.watch === true, bar.clear);
  const reply = await client.call(name, input, { root: common.root, db: common.db, onProgress: bar.update, caller });
  bar.clear();
  printReply(name, reply, common);
  await client.close();
}

function portOf(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new Problem('bad-usage', {
    cause: '--port must be a number up to 65535.',
    remedy: 'Leave it out for any free port.',
  });
}

function addServers(program: Command, servers: Servers): void {
  const options = (): ServerOptions => {
    const common = program.opts<Common>();
    return { root: common.root, db: common.db, useDaemon: usesDaemon(common) };
  };
  program
    .command('mcp')
    .description(MCP_COMMAND.summary)
    .addOption(new Option(MCP_COMMAND.flag.name, MCP_COMMAND.flag.about).choices(MCP_COMMAND.flag.choices))
    .addHelpText('after', examples(MCP_COMMAND.examples))
    .action(({ tools }: { tools?: string }) => servers.mcp({ ...options(), hasExtras: tools === 'all' }));

  const ui = program.command('ui').description(UI_COMMAND.summary).addHelpText('after', examples(UI_COMMAND.examples));
  for (const [flag, about] of Object.entries(UI_COMMAND.flags)) ui.option(flag, about);
  ui.action(async ({ port = '0', open, store }: { port?: string; open: boolean; store?: string | true }) => {
    const { presentPage } = await import('./ui.ts');
    const page = await servers.ui(portOf(port), { ...options(), store });
    await presentPage(page, { json: program.opts<Common>().json, open });
  });
}

function createProgram(servers: Servers): Command {
  const program = new Command('candor')
    .description(
      'A code index and a record of what agents did, whose answers are current and complete, or say what they lack and why.',
    )
    .version(build.id)
    .exitOverride()
    .configureOutput({ writeOut: write, outputError: () => undefined })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', examples(['setup', 'callers checkout', 'why checkout', 'search retry', 'help callers']));
  for (const [flag, about] of Object.entries(COMMON_FLAGS)) program.option(flag, about);

  const commands = new Map([['', program]]);
  const commandNamed = (name: string): Command =>
    remember(commands, name, () => {
      const words = name.split(' ');
      return commandNamed(words.slice(0, -1).join(' '))
        .command(words.at(-1) ?? name)
        .description(GROUPS[name] ?? '');
    });
  for (const name of operationNames) {
    const { summary, details, parameters, examples: lines } = operation(name);
    const command = commandNamed(name);
    command
      .summary(summary)
      .description([summary, details ?? []].flat().join(' '))
      .addHelpText('after', examples(lines));
    for (const [key, parameter] of Object.entries(parameters)) addParameter(command, key, parameter);
    command.action(() => run(name, command));
  }
  addServers(program, servers);
  return program;
}

/** The innermost command that the first words name. */
function commandMeant(parent: Command, [word, ...rest]: string[]): Command {
  const command = parent.commands.find((each) => each.name() === word);
  return command ? commandMeant(command, rest) : parent;
}

function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

const askForHelp = (command: Command): string => `Run \`${fullName(command)} --help\`.`;

/** The likely reason for too many arguments, or too few. */
function hintFor({ code }: CommanderError, command: Command): string | undefined {
  if (code === 'commander.excessArguments' && command.registeredArguments.length > 0)
    return 'Put quotes around an argument that has spaces.';
  const greedy = command.options.find(
    (option) => option.optional && typeof command.getOptionValue(option.attributeName()) === 'string',
  );
  if (code !== 'commander.missingArgument' || !greedy) return undefined;
  return `${greedy.long} takes the word after it as its value. If it has none, put it last.`;
}

export async function runCli(args: string[], servers: Servers): Promise<void> {
  const program = createProgram(servers);
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    const { json } = program.opts<Common>();
    if (error instanceof Problem) return printFailure(toFailure(error), receiptOf(), json);
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    const lacksCommand = error.code === 'commander.help';
    process.exitCode = 2;
    // Commander has printed the list of commands already.
    if (lacksCommand && !json) return;
    const cause = lacksCommand ? 'No command was given.' : error.message.replace(/^error: /, '').replaceAll('\n', ' ');
    const command = commandMeant(program, program.args);
    const remedy = [hintFor(error, command) ?? [], askForHelp(command)].flat().join(' ');
    printFailure(toFailure(new Problem('bad-usage', { cause, remedy })), receiptOf(), json);
  }
}
