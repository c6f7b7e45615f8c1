import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { BadValue, quote } from '../../common/problems.ts';
import type { Finding } from '../../rules/all-rules.ts';
import { unlessRefused } from '../../system/errors.ts';
import { readWhole } from '../../system/files.ts';
import { textOf } from '../../system/text.ts';
import type { Declaration } from '../declaration.ts';
import { replaceIn, wholeLines } from '../formats/excerpt.ts';
import { bashParser, type Parse } from '../formats/shell/grammar.ts';
import { unparsedText } from '../formats/shell/parse-script.ts';
import { type Command, Shell } from '../formats/shell/script.ts';
import { Budget } from '../formats/shell/shell-budget.ts';
import { placeholder } from '../formats/shell/shell-word.ts';
import { Unreadable } from '../formats/unreadable-error.ts';
import { treesOf } from '../formats/yaml-or-json.ts';
import { GCLOUD_COMMAND } from '../prefilters.ts';
import type { Context } from '../services/service.ts';
import { flagsInFile, type GcloudFlag, readGcloudFlags } from '../services/shared/gcloud.ts';
import { type CommandLine, parseCommandLine } from './command-line.ts';

const LARGEST_FLAGS_FILE = 1 << 18;
const MOST_FLAGS = 1000;
const STEPS_PER_FINDING = 100;
/** Jinja's and Go's `{{ x }}`, where it gives a value or a word. */
const TEMPLATE_VALUE = /(?:(?<==["']?|-\w{1,20} ["']?)\{\{|(?<=\s)\{\{-? )[^{}\n]{1,200}\}\}/g;

/** A flag that starts a command of its own has lost the backslash that tied it to the line before. */
function brokenContinuation({ cutOff }: Command): Finding[] {
  if (!cutOff) return [];
  const message = `${quote(cutOff.text)} never reaches gcloud; end the line before it with \\, with no space or comment after`;
  return [{ code: 'broken-continuation', message, line: cutOff.line }];
}

const broken = (line: number): Unreadable =>
  new Unreadable(
    'not valid shell, as far as retryctl can tell; look for an unclosed quote or bracket from here on',
    line,
  );

/** Collects the policies in all the scripts of one file. */
export class ScriptReader {
  readonly budget = new Budget();
  readonly #commands: Command<CommandLine>[] = [];

  static async of(source: Context): Promise<ScriptReader> {
    return new ScriptReader(source, await bashParser());
  }

  constructor(
    readonly source: Context,
    readonly parse: Parse,
  ) {}

  /** Gives `use` a new shell, to set its variables and follow its scripts. */
  inShell(use: (shell: Shell<CommandLine>) => void): void {
    const { parse, budget, source } = this;
    const isZsh = /\.zsh$/i.test(source.path) || /^#!.{0,80}\bzsh\b/.test(source.text);
    const shell = new Shell({ parse, budget, isZsh, interpret: parseCommandLine, mention: GCLOUD_COMMAND });
    use(shell);
    shell.finish();

    // The grammar also fails on some valid bash, so only a fault in the command itself counts.
    const faultLines = new Set(shell.faults.map(({ line }) => line));
    for (const found of shell.found) {
      if ('to' in found) {
        const cause = `a gcloud command is handed to ${quote(found.to)} as text, so it is not checked`;
        source.onUnread?.(new Unreadable(`${cause}; write it as a command of its own`, found.line, true));
        continue;
      }
      const fault = [...found.words.map(({ line }) => line), found.lastLine].find((line) => faultLines.has(line));
      if (fault) throw broken(fault);
      this.#commands.push(found);
    }
    const hiding = shell.faults.find((fault) => GCLOUD_COMMAND.test(budget.spendOn(unparsedText(fault))));
    if (hiding) throw broken(hiding.line);
  }

  /** Replaces `--flags-file` with what it holds, taking its path from the script's folder. */
  async #expandFlagsFile(flag: GcloudFlag): Promise<GcloudFlag[]> {
    const path = resolve(dirname(this.source.path), flag.text);
    const unknown = [{ ...flag, label: '', unknown: flag.unknown ?? `the flags file ${quote(flag.text)}` }];
    // A FIFO would block.
    if (flag.unknown || !unlessRefused(() => statSync(path).isFile())) return unknown;
    this.budget.spend(2 * Math.min(statSync(path).size, LARGEST_FLAGS_FILE));
    try {
      const trees = [...(await treesOf(path, textOf(readWhole(path, LARGEST_FLAGS_FILE))))];
      return trees.flatMap(flagsInFile).map((inner) => ({ ...inner, line: flag.line }));
    } catch (error) {
      if (!(error instanceof BadValue || error instanceof Unreadable)) throw error;
      return unknown;
    }
  }

  /** A command that several calls or jobs run with the same words is one policy. */
  async declarations(): Promise<Declaration[]> {
    const seen = new Set<string>();
    const places = new Set<string>();
    const declarations: Declaration[] = [];
    for (const command of this.#commands) {
      const { meaning, words, firstLine, lastLine, callLine } = command;
      const isWrapped = meaning.line < firstLine || meaning.line > lastLine;
      const ownLine = isWrapped ? meaning.line : firstLine;
      const identity = JSON.stringify([ownLine, words.map(({ text }) => text)]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      // --name picks a policy by its name and line, so those should differ.
      const line = places.has(`${meaning.name}:${ownLine}`) ? (callLine ?? ownLine) : ownLine;
      places.add(`${meaning.name}:${line}`);

      const parts: GcloudFlag[][] = [];
      for (const flag of meaning.flags) {
        parts.push(flag.label === '--flags-file' ? await this.#expandFlagsFile(flag) : [flag]);
      }
      const flags = parts.flat();
      if (flags.length > MOST_FLAGS) {
        throw new Unreadable('this command has over 1,000 flags; give each one once', line);
      }
      const declaration = readGcloudFlags(meaning.command, flags, { name: meaning.name, line }, this.source);
      const findings = [...declaration.findings, ...meaning.findings, ...brokenContinuation(command)];
      this.budget.spend(STEPS_PER_FINDING * findings.length);
      declarations.push({ ...declaration, findings });
    }
    return declarations;
  }
}

export async function readShell(source: Context): Promise<Declaration[]> {
  const reader = await ScriptReader.of(source);
  const script = replaceIn(wholeLines(source.text), TEMPLATE_VALUE, ([text]) => placeholder(text));
  reader.inShell((shell) => shell.follow(script));
  return reader.declarations();
}
