import { StringDecoder } from 'node:string_decoder';
import { noteSpentBuffer } from '../../system/garbage.ts';
import { matchingPatterns, mayMatchSomeLine } from './pattern-search.ts';

/** A longer line is matched in windows of this many characters… */
const WINDOW = 1 << 16;
/** …which overlap by this many, the longest match that is sure to be found in such a line. */
const OVERLAP = 1 << 12;
/** Stands at a window's cut edge, so that `^` and `$` do not match there. */
const EDGE = '\x1a';
/** With the codes that grep and `tput sgr0` add to them. One that a chunk cuts in two is found with the next chunk. */
// oxlint-disable-next-line no-control-regex -- finding them is the point
const COLOUR_CODES = /\x1b(?:\[[\d;:]*[mK]|\(B)/g;
const BYTES_AT_ONCE = 4 * WINDOW;
/** A text of fewer characters is split at once. */
const FEW_LINES = 1 << 12;

/** Adds all but the last window of a long line to `windows`, and returns that one. */
function shorten(line: string, windows: string[]): string {
  let rest = line;
  while (rest.length > WINDOW) {
    windows.push(rest.slice(0, WINDOW) + EDGE);
    rest = EDGE + rest.slice(WINDOW - OVERLAP);
  }
  return rest;
}

/** Looks for patterns in the lines of a stream, in bounded memory. */
export class LineMatcher {
  /** A slow search was given up, so some lines were not looked at. */
  gaveUp = false;
  /** The last that was searched and is not blank. */
  lastLine: string | undefined;
  readonly #decoder = new StringDecoder('utf8');
  #unfinished = '';

  constructor(
    readonly patterns: readonly RegExp[],
    /** Where the patterns that have matched are recorded. */
    readonly matched: Set<RegExp>,
    /** Ends a slow search. */
    readonly abort: AbortSignal,
  ) {}

  get #isDone(): boolean {
    return this.gaveUp || this.matched.size === this.patterns.length;
  }

  get #wanted(): RegExp[] {
    return this.patterns.filter((pattern) => !this.matched.has(pattern));
  }

  /** Splits whole lines, unless none of them can match. */
  #linesWorthSearching(text: string): string[] {
    if (text.length < FEW_LINES || mayMatchSomeLine(this.#wanted, text)) return text.split('\n');
    const trimmed = text.trimEnd();
    this.lastLine = trimmed.slice(trimmed.lastIndexOf('\n') + 1) || this.lastLine;
    return [];
  }

  async #search(lines: readonly string[], unfinished: string): Promise<void> {
    const windows: string[] = [];
    for (const line of lines) windows.push(shorten(line.endsWith('\r') ? line.slice(0, -1) : line, windows));
    this.#unfinished = shorten(unfinished, windows);
    if (windows.length === 0) return;
    this.lastLine = windows.findLast((line) => line.trim()) ?? this.lastLine;
    const found = await matchingPatterns(this.#wanted, windows, this.abort);
    this.gaveUp = !found;
    for (const pattern of found ?? []) this.matched.add(pattern);
  }

  async write(chunk: Buffer): Promise<void> {
    for (let at = 0; at < chunk.length && !this.#isDone; at += BYTES_AT_ONCE) {
      const piece = chunk.subarray(at, at + BYTES_AT_ONCE);
      noteSpentBuffer(piece);
      const text = (this.#unfinished + this.#decoder.write(piece)).replaceAll(COLOUR_CODES, '');
      const end = text.lastIndexOf('\n');
      await this.#search(end < 0 ? [] : this.#linesWorthSearching(text.slice(0, end)), text.slice(end + 1));
    }
  }

  async end(): Promise<void> {
    const last = this.#unfinished + this.#decoder.end();
    if (last !== '' && !this.#isDone) await this.#search([last], '');
  }
}
