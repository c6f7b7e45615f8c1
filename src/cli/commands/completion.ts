import { parseChoice } from '../../common/values.ts';
import { print } from '../../system/output.ts';
import type { Arguments } from '../arguments.ts';
import { bashScript } from '../completion/bash.ts';
import { fishScript } from '../completion/fish.ts';
import { zshScript } from '../completion/zsh.ts';
import { SHELLS } from '../flags/completion-flags.ts';
import type { Subcommand } from '../flags/subcommand.ts';

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

function printScript(args: Arguments<unknown>, subcommands: readonly Subcommand[]): number {
  const [text = '', ...extra] = args.operands;
  const shell = args.problems.parse({ label: 'the shell', text }, parseChoice(SHELLS));
  if (extra.length > 0) args.complainOfOperands('completion takes one shell; name just that');
  if (!shell || args.problems.found.length > 0) throw args.problems.toError();
  print([SCRIPTS[shell](subcommands)]);
  return 0;
}

/** It is handed the subcommands, since it is one of them. */
export function completionOf(subcommands: readonly Subcommand[]): { main(args: Arguments<unknown>): number } {
  return { main: (args) => printScript(args, subcommands) };
}
