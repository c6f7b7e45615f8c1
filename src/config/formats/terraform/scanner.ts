import { DEEPEST_NESTING, tooDeep, Unreadable } from '../unreadable-error.ts';
import type { Budget } from './step-budget.ts';

const BLANK_IN_LINE = /[ \t\r]+|(?:#|\/\/)[^\n]*|\/\*[^]*?\*\//y;
const BLANK = /[ \t\r\n]+|(?:#|\/\/)[^\n]*|\/\*[^]*?\*\//y;

/** A position in Terraform's own syntax, from which the parser takes tokens. */
export class Scanner {
  at = 0;
  /** Where the last token ended. */
  end = 0;
  /** In a block or an object a new line ends a value. In brackets it is white space. */
  private skipsNewlines = false;
  private depth = 0;
  private counted = 0;

  constructor(
    readonly text: string,
    private readonly budget: Budget,
    private lines = 1,
  ) {}

  line(): number {
    for (; this.counted < this.at; this.counted += 1) if (this.text[this.counted] === '\n') this.lines += 1;
    return this.lines;
  }

  fail(expected: string): never {
    throw new Unreadable(`not valid Terraform: expected ${expected}`, this.line());
  }

  /** Moves past white space and comments, and gives the next character. */
  peek(skipsNewlines = this.skipsNewlines): string {
    const blank = skipsNewlines ? BLANK : BLANK_IN_LINE;
    for (blank.lastIndex = this.at; blank.test(this.text);) this.at = blank.lastIndex;
    return this.text[this.at] ?? '';
  }

  /** Takes a match of a sticky pattern, without skipping anything first. */
  takeHere(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.test(this.text) ? this.advance(pattern.lastIndex - this.at) : undefined;
  }

  take(token: string | RegExp): string | undefined {
    this.peek();
    if (typeof token !== 'string') return this.takeHere(token);
    return this.text.startsWith(token, this.at) ? this.advance(token.length) : undefined;
  }

  expect(token: string | RegExp, description = String(token)): string {
    return this.take(token) ?? this.fail(description);
  }

  nested<Result>(read: () => Result, skipsNewlines = this.skipsNewlines): Result {
    if (this.depth >= DEEPEST_NESTING) throw tooDeep(this.line());
    const outer = this.skipsNewlines;
    this.skipsNewlines = skipsNewlines;
    this.depth += 1;
    const result = read();
    this.depth -= 1;
    this.skipsNewlines = outer;
    return result;
  }

  private advance(length: number): string {
    this.budget.spend(1);
    this.end = this.at += length;
    return this.text.slice(this.at - length, this.at);
  }
}
