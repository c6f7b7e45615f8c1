import type { Output, SuccessRules } from '../../policy/success.ts';
import { JsonCollector } from './json-collector.ts';
import { LineMatcher } from './line-matcher.ts';

/** Looks in one attempt's output for what the rules ask about. */
export class Examiner {
  readonly patterns: readonly RegExp[];
  readonly #matched = new Set<RegExp>();
  readonly #matchers: LineMatcher[] = [];
  readonly #json: JsonCollector;

  /** `abort` gives the signal that ends a slow search. Making one takes long enough to put off. */
  constructor(
    rules: SuccessRules,
    readonly abort: () => AbortSignal,
    otherPatterns: readonly RegExp[] = [],
  ) {
    this.patterns = [...rules.untilOutput, ...rules.failOnOutput, ...rules.stopOnOutput, ...otherPatterns];
    this.#json = new JsonCollector([...rules.untilJson, ...rules.stopOnJson]);
  }

  get readsJson(): boolean {
    return this.#json.tests.length > 0;
  }

  get needsOutput(): boolean {
    return this.patterns.length > 0 || this.readsJson;
  }

  /** Whether `abort` left some output unsearched. */
  get isIncomplete(): boolean {
    return this.#matchers.some(({ gaveUp }) => gaveUp);
  }

  /** The last line that was searched and is not blank, of the first stream that has one. */
  get lastLine(): string | undefined {
    return this.#matchers.find(({ lastLine }) => lastLine)?.lastLine;
  }

  /** Returns the function that takes one stream's chunks. Only one stream can be the JSON document. */
  addStream(isDocument: boolean): (chunk: Buffer) => Promise<void> {
    const matcher = new LineMatcher(this.patterns, this.#matched, this.abort());
    this.#matchers.push(matcher);
    return (chunk) => {
      if (isDocument) this.#json.write(chunk);
      return matcher.write(chunk);
    };
  }

  async examineAll(document: Iterable<Buffer>): Promise<Output> {
    const examine = this.addStream(true);
    for (const chunk of document) await examine(chunk);
    return this.end();
  }

  async end(): Promise<Output> {
    for (const matcher of this.#matchers) await matcher.end();
    return { matched: this.#matched, json: await this.#json.end() };
  }
}

export const SLOW_PATTERN = 'out of time while a pattern was still searching its output; avoid nested repetition';
