// Tells commander of a subcommand's flags, and collects their uses as it parses.
import { type Command, Option } from 'commander';
import { Problems } from '../common/problems.ts';
import type { Messages } from '../report/messages.ts';
import { hasRawBytes } from '../system/bytes.ts';
import type { CommandLine, Use } from './arguments.ts';
import { type Flag, longName, spellingsOf } from './flags/flag.ts';
import type { Subcommand } from './flags/subcommand.ts';

const NOT_TEXT = 'an argument is not UTF-8, so Node cannot read it; pass it in a file';

function optionsFor(name: string, { short, aliases = [], value, help, heading }: Flag): Option[] {
  const optionFor = (names: string): Option => new Option(value ? `${names} <${value}>` : names, help);
  const main = optionFor(short ? `${short}, ${longName(name)}` : longName(name));
  return [main.helpGroup(`${heading}:`).hideHelp(!help), ...aliases.map((alias) => optionFor(alias).hideHelp())];
}

/** The flags that a word may hold, as `-qn` holds two. */
function spellingsIn(word: string): string[] {
  if (word.startsWith('--')) return word.split('=', 1);
  return word.startsWith('-') ? Array.from(new Set(word), (letter) => `-${letter}`) : [];
}

export class FlagCollector {
  readonly #uses: Use[] = [];
  readonly #problems = new Problems();
  readonly #unknown: string[] = [];
  #hasMissingValue = false;
  /** By each of their spellings. */
  readonly #known = new Map<string, Flag>([
    ['--help', { read() {} }],
    ['-h', { read() {} }],
  ]);

  /** `words` is what commander is going to parse. */
  constructor(
    readonly subcommand: Subcommand,
    readonly command: Command,
    readonly words: readonly string[],
  ) {
    const typed = new Set(words.flatMap(spellingsIn));
    const showsHelp = words[0] === 'help' || typed.has('--help') || typed.has('-h');
    for (const [name, flag] of Object.entries(subcommand.flags)) {
      const spellings = spellingsOf(name, flag);
      for (const spelling of spellings) this.#known.set(spelling, flag);
      // Setting up every option would add a millisecond to each start.
      if (!showsHelp && !spellings.some((spelling) => typed.has(spelling))) continue;
      for (const option of optionsFor(name, flag)) {
        command.addOption(option).on(`option:${option.name()}`, (text = '') => this.#use(name, flag, text));
      }
    }
    const end = words.indexOf('--');
    for (const word of new Set(words.slice(0, end < 0 ? undefined : end).flatMap((each) => this.#unknownIn(each)))) {
      this.#expect(word);
    }
  }

  /** What commander would refuse if this word were a flag. */
  #unknownIn(word: string): string[] {
    if (!/^-./s.test(word) || this.#known.has(word)) return [];
    if (word.startsWith('--')) return this.#known.get(word.replace(/=.*/s, ''))?.value ? [] : [word];
    for (const letter of word.slice(1).split('')) {
      const flag = this.#known.get(`-${letter}`);
      if (!flag) return [`-${letter}`];
      if (flag.value) break;
    }
    return [];
  }

  /** commander would stop at an unknown flag, so it is given a hidden one to match. All mistakes are then found. */
  #expect(word: string): void {
    const option = new Option(word.includes('=') ? '--unknown' : '--unknown [value]').hideHelp();
    option.long = word;
    this.command.addOption(option).on(`option:${option.name()}`, () => this.#unknown.push(word));
  }

  /** Whether a flag's value is more likely the next flag, as in `-o --help`. */
  #isNextFlag(text: string, flag: Flag): boolean {
    const isFlag = text === '--' || (this.#known.has(text) && (text.startsWith('--') || flag.value === 'file'));
    const needsNextWord = (word: string): boolean =>
      this.#known.get(word.startsWith('--') ? word : word.replace(/^-\w+(?=\w$)/, '-')) === flag;
    return isFlag && this.words.some((word, index) => this.words[index + 1] === text && needsNextWord(word));
  }

  #use(name: string, flag: Flag, text: string): void {
    const label = longName(name);
    if (this.#isNextFlag(text, flag)) {
      this.#hasMissingValue = true;
      return this.#problems.add(`${label} needs a value, but ${text} follows it; write ${label}=VALUE`);
    }
    if (hasRawBytes(text) && !flag.takesBytes) this.#problems.add(NOT_TEXT);
    this.#uses.push({ name, label, text });
  }

  /** For when commander has found that the last word is a flag without its value. */
  addMissingValue(): void {
    const word = this.words.at(-1) ?? '';
    const flag = word.startsWith('--') ? word : `-${word.at(-1)}`;
    this.#problems.add(`${flag} needs a value; see retryctl ${this.subcommand.name} --help`);
  }

  async commandLine(operands: readonly string[], messages: Messages): Promise<CommandLine> {
    const problems = new Problems();
    for (const word of new Set(this.#unknown)) {
      problems.add(await (await import('./unknown-names.ts')).describeUnknownFlag(word, this.subcommand));
    }
    for (const { message } of this.#problems.found) problems.add(message);
    if (this.subcommand.operands !== 'command' && operands.some(hasRawBytes)) problems.add(NOT_TEXT);
    return {
      uses: this.#uses,
      operands,
      problems,
      messages,
      hasUnknownFlag: this.#unknown.length > 0 || this.#hasMissingValue,
    };
  }
}
