import { StringDecoder } from 'node:string_decoder';
import { noteSpentBuffer } from '../../system/garbage.ts';
import { matchingPatterns, mayMatchSomeLine } from './pattern-search.ts';

/** A longer line is matched in pieces of this many characters… */
const PIECE_LENGTH = 1 << 16;
/** …which overlap by this many, the longest match that is sure to be found in such a line. */
const OVERLAP = 1 << 12;
/** Stands at each cut end of a piece, so that `^` and `$` do not match there. */
const CUT_MARK = '\x1a';
/** With the codes that grep and `tput sgr0` add to them. One that a chunk cuts in two is found with the next chunk. */
// oxlint-disable-next-line no-control-regex -- finding them is the point
const COLOUR_CODES = /\x1b(?:\[[\d;:]*[mK]|\(B)/g;
const BYTES_AT_ONCE = 4 * PIECE_LENGTH;
/** A text of fewer characters is split into lines without first being searched as a whole. */
const SHORT_TEXT = 1 << 12;

/** Adds all but the last piece of a long line to `pieces`, and returns that one. */
function cutIntoPieces(line: string, pieces: string[]): string {
  let rest = line;
  while (rest.length > PIECE_LENGTH) {
    pieces.push(rest.slice(0, PIECE_LENGTH) + CUT_MARK);
    rest = CUT_MARK + rest.slice(PIECE_LENGTH - OVERLAP);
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
  #unfinishedLine = '';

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

  get #unmatched(): RegExp[] {
    return this.patterns.filter((pattern) => !this.matched.has(pattern));
  }

  /** Splits whole lines, unless none of them can match. */
  #linesWorthSearching(text: string): string[] {
    if (text.length < SHORT_TEXT || mayMatchSomeLine(this.#unmatched, text)) return text.split('\n');
    const trimmed = text.trimEnd();
    this.lastLine = trimmed.slice(trimmed.lastIndexOf('\n') + 1) || this.lastLine;
    return [];
  }

  async #search(lines: readonly string[], unfinished: string): Promise<void> {
    const pieces: string[] = [];
    for (const line of lines) pieces.push(cutIntoPieces(line.endsWith('\r') ? line.slice(0, -1) : line, pieces));
    this.#unfinishedLine = cutIntoPieces(unfinished, pieces);
    if (pieces.length === 0) return;
    this.lastLine = pieces.findLast((line) => line.trim()) ?? this.lastLine;
    const found = await matchingPatterns(this.#unmatched, pieces, this.abort);
    this.gaveUp = !found;
    for (const pattern of found ?? []) this.matched.add(pattern);
  }

  async write(chunk: Buffer): Promise<void> {
    for (let at = 0; at < chunk.length && !this.#isDone; at += BYTES_AT_ONCE) {
      const bytes = chunk.subarray(at, at + BYTES_AT_ONCE);
      noteSpentBuffer(bytes);
      const text = (this.#unfinishedLine + this.#decoder.write(bytes)).replaceAll(COLOUR_CODES, '');
      const end = text.lastIndexOf('\n');
      await this.#search(end < 0 ? [] : this.#linesWorthSearching(text.slice(0, end)), text.slice(end + 1));
    }
  }

  async end(): Promise<void> {
    const last = this.#unfinishedLine + this.#decoder.end();
    if (last !== '' && !this.#isDone) await this.#search([last], '');
  }
}
