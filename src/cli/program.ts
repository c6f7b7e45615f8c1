import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { UsageError } from '../common/problems.ts';
import type { Messages } from '../report/messages.ts';
import { print, writeToStderr } from '../system/output.ts';
import type { CommandLine } from './arguments.ts';
import { FlagCollector } from './collect-flags.ts';
import { FLAGS_FILE_VARIABLE, type Subcommand } from './flags/subcommand.ts';
import { fromGoStyle } from './go-style.ts';
import { addProgramHelp, addSubcommandHelp, helpOutput, styleHelp } from './help.ts';
import { SUBCOMMANDS } from './subcommands.ts';

export const EXIT_BAD_USAGE = 2;

/** commander overflows the stack on 120,000 words, so those past this many are taken as operands without it. */
const MOST_WORDS_PARSED = 10_000;
const PROGRAM_FLAGS = new Set(['-h', '--help', '-V', '--version']);

async function refuseSubcommand(words: readonly string[]): Promise<never> {
  throw new UsageError([(await import('./misplaced-words.ts')).describeUnknownSubcommand(words)]);
}

async function requireDashes(argv: readonly string[], commandLine: CommandLine): Promise<void> {
  const flags = argv.slice(0, argv.length - commandLine.operands.length);
  if (flags.at(-1) === '--') return;
  const mistake = (await import('./misplaced-words.ts')).describeMisplacedWords(flags, commandLine);
  if (mistake) throw new UsageError([mistake]);
}

async function runSubcommand(subcommand: Subcommand, commandLine: CommandLine): Promise<number> {
  const hasFile = commandLine.uses.some(({ name }) => name === 'flagsFile') || process.env[FLAGS_FILE_VARIABLE];
  if (!hasFile || !subcommand.flags.flagsFile) return subcommand.run(commandLine);
  return (await import('./flags-file/run-with.ts')).runWithFlagsFiles(subcommand, commandLine);
}

function newProgram(): Command {
  const program = new Command('retryctl').exitOverride().enablePositionalOptions().allowExcessArguments();
  program.configureOutput({
    ...helpOutput,
    writeOut: (text) => print([text]),
    writeErr: writeToStderr,
    outputError() {},
  });
  return styleHelp(program);
}

/** Runs what the command line asks for, and resolves to the exit status. */
export async function runProgram(given: readonly string[], messages: Messages): Promise<number> {
  const [first = ''] = given;
  const isShortForm = first.startsWith('-') && !PROGRAM_FLAGS.has(first);
  const argv = isShortForm ? ['run', ...given] : given;
  const name = argv[0] === 'help' ? argv[1] : argv[0];
  const named = await SUBCOMMANDS.find((subcommand) => subcommand.name === name)?.load();
  if (!named && name?.startsWith('-') === false) return refuseSubcommand(first === 'help' ? [name] : argv);
  const typed = argv.slice(0, MOST_WORDS_PARSED);
  const words = named?.takesSingleDashes ? fromGoStyle(typed, named.flags) : typed;
  const program = newProgram();
  const collector = named && new FlagCollector(named, program.command(named.name), words);
  let status = 0;
  if (collector) {
    const { command, subcommand } = collector;
    addSubcommandHelp(command, subcommand);
    command.passThroughOptions(subcommand.operands === 'command').action(async () => {
      const commandLine = await collector.commandLine([...command.args, ...argv.slice(MOST_WORDS_PARSED)], messages);
      if (isShortForm) await requireDashes(given, commandLine);
      status = await runSubcommand(subcommand, { ...commandLine, isShortForm });
    });
  } else {
    addProgramHelp(program.version(version, undefined, 'print the version'), SUBCOMMANDS);
    for (const entry of SUBCOMMANDS) program.command(entry.name).summary(entry.summary);
  }

  try {
    await program.parseAsync(words, { from: 'user' });
    return status;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // It has printed the help or the version.
    if (argv.length === 0) return EXIT_BAD_USAGE;
    if (/help|version/.test(error.code)) return 0;
    if (!collector || error.code !== 'commander.optionMissingArgument') return refuseSubcommand([name ?? '']);
    collector.addMissingValue();
    throw (await collector.commandLine([], messages)).problems.toError();
  }
}
