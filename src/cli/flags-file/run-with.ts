// Runs a subcommand with the flags from `--flags-file`, or else from RETRYCTL_FLAGS_FILE, in front of the typed ones.
import { BadValue, placed, placeOf, quote, UsageError } from '../../common/problems.ts';
import { type CommandLine, isStdinPath, type Use } from '../arguments.ts';
import { findFlag, longName } from '../flags/flag.ts';
import { FLAGS_FILE_VARIABLE, type Subcommand } from '../flags/subcommand.ts';
import { loadSubcommands } from '../subcommands.ts';
import { describeUnknownKey } from '../unknown-names.ts';
import { valuesOf } from './flag-values.ts';
import { type Layer, override } from './override.ts';
import { readFlagsFile } from './read.ts';

/** It also ends a loop of files that name each other. */
const MOST_FILES = 32;
/** Past this many, it is hardly a flags file at all. */
const MOST_MISTAKES = 10;

const namesFile = ({ name }: Use): boolean => name === 'flagsFile';

class LayerReader {
  readonly paths: string[] = [];

  constructor(
    readonly subcommand: Subcommand,
    readonly skipped: readonly string[],
  ) {}

  async #layerIn(path: string, subject: string): Promise<Layer> {
    const { entries, describe } = await readFlagsFile(path, subject);
    const [uses, cleared, mistakes]: [Use[], string[], string[]] = [[], [], []];
    for (const entry of entries) {
      const [name, flag] = findFlag(this.subcommand.flags, entry.key) ?? [];
      if (!name || !flag) {
        const all = await loadSubcommands();
        if (all.some(({ flags }) => findFlag(flags, entry.key))) continue;
        mistakes.push(describe(describeUnknownKey(entry.key, all), entry.line));
      } else if (!this.skipped.includes(name)) {
        const label = longName(name);
        try {
          const values = valuesOf(name, flag, entry);
          for (const { text, line } of values) uses.push({ name, label, text, place: placeOf(path, line) });
          if (values.length === 0) cleared.push(name);
        } catch (error) {
          if (!(error instanceof BadValue)) throw error;
          mistakes.push(describe(`${label} ${error.message}`, entry.line));
        }
      }
      if (mistakes.length === MOST_MISTAKES) break;
    }
    if (mistakes.length > 0) throw new UsageError(mistakes);
    return { uses, cleared };
  }

  /** The layers of the files that these uses name, weakest first. A file wins over those that it names itself. */
  async layersOf(uses: readonly Use[]): Promise<Layer[]> {
    const layers: Layer[] = [];
    for (const use of uses.filter(namesFile)) {
      const path = use.text;
      const subject = placed(`${use.label} ${quote(path)}`, use);
      if (this.paths.push(path) > MOST_FILES) {
        throw new UsageError([`${subject}: over ${MOST_FILES} flags files; check that none leads back to itself`]);
      }
      const layer = await this.#layerIn(path, subject);
      layers.push(...(await this.layersOf(layer.uses)), layer);
    }
    return layers;
  }
}

function defaultFile(): Use {
  const text = process.env[FLAGS_FILE_VARIABLE] ?? '';
  if (!isStdinPath(text)) return { name: 'flagsFile', label: FLAGS_FILE_VARIABLE, text };
  throw new UsageError([`${FLAGS_FILE_VARIABLE} would take the stdin of every retryctl; name a file`]);
}

function skippedInDefaultFile({ notFromDefaultFile = [] }: Subcommand): readonly string[] {
  // A retryctl in one of these scripts would otherwise run that script in turn, without end.
  const { RETRYCTL_WAIT: isInHook, RETRYCTL_MAKING_TOKEN: isInTokenCommand } = process.env;
  return [...notFromDefaultFile, ...(isInHook ? ['beforeRetry'] : []), ...(isInTokenCommand ? ['tokenCommand'] : [])];
}

/** A message about several flags, or about a file that a flag names, has no line of its own. */
function withPlaces(mistake: string, uses: readonly Use[]): string {
  const named = new Set(mistake.match(/--[\w-]+/g));
  const fromFiles = uses.filter(({ place }) => place);
  if (fromFiles.some(({ place }) => mistake.startsWith(`${place}: `))) return mistake;
  const places = new Map(fromFiles.filter(({ label }) => named.has(label)).map(({ label, place }) => [label, place]));
  const notes = [...places].map(([label, place]) => `${label} is at ${place}`);
  return notes.length > 0 ? `${mistake} (${notes.join(', ')})` : mistake;
}

export async function runWithFlagsFiles(subcommand: Subcommand, typed: CommandLine): Promise<number> {
  const isDefault = !typed.uses.some(namesFile);
  const reader = new LayerReader(subcommand, isDefault ? skippedInDefaultFile(subcommand) : []);
  const layers = await reader.layersOf(isDefault ? [defaultFile()] : typed.uses);
  layers.push({ uses: typed.uses, hasOperands: typed.operands.length > 0 });
  const uses = layers.reduce<Use[]>((lower, layer) => override(subcommand.flags, lower, layer), []);
  const stdinReader = reader.paths.some(isStdinPath) ? '--flags-file' : undefined;
  try {
    return await subcommand.run({ ...typed, uses, stdinReader });
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(error.mistakes.map((each) => withPlaces(each, uses))) : error;
  }
}
