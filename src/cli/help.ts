import { type Command, CommanderError, type OutputConfiguration } from 'commander';
import { description } from '../../package.json';
import { stdoutPage, wrap } from '../report/terminal.ts';
import { print } from '../system/output.ts';
import type { Subcommand, SubcommandEntry } from './flags/subcommand.ts';
import { shortHelpOf, shortProgramHelp } from './short-help.ts';

export const TIMES = 'A time is written as 500ms, 30s, 1m30s, PT1M30S or "2 minutes". A bare number is seconds.';
const PROGRAM_USAGE = '[flags] -- COMMAND [ARG...]\n       retryctl SUBCOMMAND [flags]';
const PROGRAM_EXAMPLES = [
  'retryctl -- ./flaky.sh',
  'retryctl --tries 30 --delay 2s -- pg_isready',
  'retryctl http --until-json status=done --timeout 10m "$URL"',
  'retryctl wait db:5432 http://api/health && ./migrate',
  'retryctl plan --max-retry-attempts 5 --min-backoff 10s --max-doublings 3',
];
export const SHORT_FORM = 'Without a subcommand, it runs COMMAND as run does, with local as the default profile.';
const WHERE_FLAGS_ARE = 'For the flags, see retryctl run --help, or the same for another subcommand.';
const EXAMPLES_IN_SHORT_HELP = 3;

/** `stdoutPage` decides on colour, so commander must not strip it. */
export const helpOutput: OutputConfiguration = {
  getOutHelpWidth: () => stdoutPage().width,
  getOutHasColors: () => true,
  getErrHelpWidth: () => stdoutPage().width,
  getErrHasColors: () => false,
};

const paragraph = (text: string): string => wrap(text, stdoutPage().width).join('\n');

/** A page opens with what the command does, and examples. */
function opening(summary: string, examples: readonly string[]): string {
  const heading = stdoutPage().paint('bold', 'Examples:');
  const sentence = `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;
  return [paragraph(sentence), '', heading, ...examples.map((example) => `  ${example}`), ''].join('\n');
}

/** commander has one help page, so `-h` is an ordinary flag that ends the parsing as `--help` does. */
function addShortHelp(command: Command, lines: () => readonly string[]): void {
  command.option('-h', 'show a short page').on('option:h', () => {
    print([`${lines().join('\n')}\n`]);
    throw new CommanderError(0, 'commander.helpDisplayed', '');
  });
}

export function addSubcommandHelp(command: Command, subcommand: Subcommand): void {
  const { summary, usage, examples, flags } = subcommand;
  command.usage(usage).addHelpText('before', () => opening(summary, examples));
  if (Object.values(flags).some(({ value }) => value === 'time')) {
    command.addHelpText('after', () => `\n${paragraph(TIMES)}`);
  }
  addShortHelp(command, () => [
    opening(summary, examples.slice(0, EXAMPLES_IN_SHORT_HELP)),
    ...shortHelpOf(subcommand),
  ]);
}

/** The subcommands that are added afterwards inherit these styles. */
export function styleHelp(program: Command): Command {
  return program.helpOption('--help', 'show this page').configureHelp({
    minWidthToWrap: 20,
    styleTitle: (title) => stdoutPage().paint('bold', title),
    styleOptionTerm: (term) => stdoutPage().paint('cyan', term),
    styleSubcommandTerm: (term) => stdoutPage().paint('cyan', term),
  });
}

export function addProgramHelp(program: Command, subcommands: readonly SubcommandEntry[]): void {
  program.usage(PROGRAM_USAGE).helpCommand('help [subcommand]', "show a subcommand's flags");
  program.addHelpText('before', () => opening(description, PROGRAM_EXAMPLES));
  program.addHelpText('after', () => `\n${paragraph(`${SHORT_FORM} ${WHERE_FLAGS_ARE}`)}`);
  addShortHelp(program, () => [
    opening(description, PROGRAM_EXAMPLES),
    ...shortProgramHelp(PROGRAM_USAGE, subcommands),
  ]);
}
