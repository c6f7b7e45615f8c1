// Splits a command's words as gcloud does.
import { closestName } from '../../common/suggest.ts';
import type { Finding } from '../../rules/all-rules.ts';
import type { Argument } from '../formats/shell/shell-word.ts';
import { GCLOUD_COMMANDS } from '../services/all-services.ts';
import { type GcloudCommand, takesNoValue } from '../services/shared/gcloud-flags.ts';
import type { GcloudFlag } from '../services/shared/gcloud.ts';

export interface CommandLine {
  readonly command: GcloudCommand;
  readonly name: string;
  /** That of the word after `gcloud`. */
  readonly line: number;
  readonly flags: readonly GcloudFlag[];
  readonly findings: readonly Finding[];
}

/** A negative number is a value. */
const isFlag = ({ text, unknown }: Argument): boolean => /^-(?![\d.]+$)\S/.test(text) && unknown?.at !== 0;

function couldBeAnyFlags({ text, line, unknown }: Argument): GcloudFlag {
  return { label: '', text, line, unknown: unknown?.source ?? text };
}

function flagFrom(word: Argument, next: Argument | undefined): { flag: GcloudFlag; usesNext: boolean } {
  const { text, line, unknown } = word;
  const equals = text.indexOf('=');
  if (unknown && (equals < 0 || unknown.at < equals)) return { flag: couldBeAnyFlags(word), usesNext: false };
  if (equals >= 0) {
    return {
      flag: { label: text.slice(0, equals), text: text.slice(equals + 1), line, unknown: unknown?.source },
      usesNext: false,
    };
  }
  if (!next || isFlag(next) || takesNoValue(text, GCLOUD_COMMANDS)) {
    return { flag: { label: text, text: '', line, lacksValue: true }, usesNext: false };
  }
  return { flag: { label: text, text: next.text, line, unknown: next.unknown?.source }, usesNext: true };
}

function commandOf([group, collection, action, target]: readonly Argument[]): GcloudCommand | undefined {
  const commands = GCLOUD_COMMANDS.find(({ path }) => path[0] === group?.text && path[1] === collection?.text);
  const verb = (['create', 'update'] as const).find((known) => known === action?.text);
  if (!commands || !(verb ?? action?.unknown)) return undefined;
  if (!commands.kinds) return { commands, verb };
  const kind = Object.keys(commands.kinds).find((known) => known === target?.text);
  // A variable may hide the verb or the kind, but not both.
  return kind || (verb && target?.unknown) ? { commands, verb, kind } : undefined;
}

/** Undefined unless the words create or update a listed service's resource. gcloud may follow `sudo`, or go by another name. */
export function parseCommandLine(words: readonly Argument[]): CommandLine | undefined {
  const start = Math.max(
    0,
    words.findIndex(({ text }) => /(^|\/)gcloud(\.cmd)?$/.test(text)),
  );

  const operands: Argument[] = [];
  const sequence: (GcloudFlag | Argument)[] = [];
  for (let index = start + 1, word = words[index]; word; index += 1, word = words[index]) {
    const { flag, usesNext } = isFlag(word) ? flagFrom(word, words[index + 1]) : {};
    if (usesNext) index += 1;
    if (!flag && (operands.length > 0 || !/^(alpha|beta)$/.test(word.text))) operands.push(word);
    sequence.push(flag ?? word);
    // A value that is a list goes on into other flags.
    if (flag && words[index]?.mayHoldFlags) sequence.push(couldBeAnyFlags(words[index] ?? word));
  }
  const command = commandOf(operands);
  if (!command || words.some(({ text }) => text === '--help')) return undefined;

  const [name, ...extra] = operands.slice(command.commands.kinds ? 4 : 3);
  const extras = new Set(extra);
  // An example's ... stands for anything, and arguments that are passed along whole can hold the name and flags alike.
  const isOpen = (word: Argument): boolean =>
    word === name
      ? word.mayHoldFlags === true
      : extras.has(word) && (word.unknown !== undefined || /^(\.{3}|…)$/.test(word.text));
  const flags = sequence
    .filter((item) => 'label' in item || isOpen(item))
    .map((item) => ('label' in item ? item : couldBeAnyFlags(item)));
  const { policyFlags } = command.commands;
  const setsPolicy = ({ label }: GcloudFlag): boolean =>
    label === '--flags-file' || closestName(label, policyFlags ?? []) !== undefined;
  if (policyFlags && !flags.some(setsPolicy)) return undefined;
  const stray = name?.text.includes('\u00a0') ? name : extra.find((word) => !isOpen(word) && word.text.trim() !== '');
  const message = 'gcloud takes no further argument here, so the command fails; put a value with spaces in quotes';
  const findings: Finding[] = stray ? [{ code: 'stray-argument', message, line: stray.line }] : [];
  return { command, name: name?.text ?? '(no name)', line: operands[0]?.line ?? 1, flags, findings };
}
