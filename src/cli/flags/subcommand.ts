import type { Arguments, CommandLine } from '../arguments.ts';
import { readArguments } from '../arguments.ts';
import { type Flags, repeated, under, type Values } from './flag.ts';

export const FLAGS_FILE_VARIABLE = 'RETRYCTL_FLAGS_FILE';

/** Every subcommand that has flags has this one too. */
const FLAGS_FILE_FLAG = under('Options', {
  flagsFile: repeated({
    value: 'file',
    help: `take flags from YAML or JSON, as gcloud does; typed flags win ($${FLAGS_FILE_VARIABLE})`,
    parse: String,
  }),
});

interface Description {
  readonly name: string;
  readonly summary: string;
  readonly usage: string;
  readonly examples: readonly string[];
  /** What a shell offers for its operands. After a `command`, the flags are that command's. */
  readonly operands: 'none' | 'files' | 'command' | readonly string[];
  /** It also takes grpcurl's `-plaintext` for `--plaintext`. */
  readonly takesSingleDashes?: boolean;
  /** People paste curl's command lines into it. */
  readonly takesCurlFlags?: boolean;
  /** Flags that mean something else here than in the subcommands that a default flags file is written for. */
  readonly notFromDefaultFile?: readonly string[];
}

export interface Subcommand extends Description {
  readonly flags: Flags;
  /** Resolves to the exit status. */
  readonly run: (commandLine: CommandLine) => Promise<number>;
}

export interface SubcommandEntry extends Description {
  readonly load: () => Promise<Subcommand>;
}

/** Its flags and its code are imported on demand, so that only the subcommand that is named costs time. */
interface Declared<F extends Flags> extends Description {
  readonly loadFlags: () => Promise<F>;
  readonly loadCode: () => Promise<{ main(args: Arguments<Values<F>>): number | Promise<number> }>;
}

export function subcommand<F extends Flags>({ loadFlags, loadCode, ...description }: Declared<F>): SubcommandEntry {
  const load = async (): Promise<Subcommand> => {
    const flags = await loadFlags();
    return {
      ...description,
      flags: Object.keys(flags).length > 0 ? { ...flags, ...FLAGS_FILE_FLAG } : flags,
      run: async (commandLine) => (await loadCode()).main(readArguments(flags, commandLine)),
    };
  };
  return { ...description, load };
}
