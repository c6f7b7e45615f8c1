import type * as Chalk from 'chalk';
import { isTerminal } from '../system/is-terminal.ts';
import { STDERR, STDOUT } from '../system/output.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan';
export type Paint = (style: Style, text: string) => string;

const PAGE_WIDTH = 80;

/** Whether the cursor can be moved and a line rewritten. */
export function isInteractive(fd: number): boolean {
  return isTerminal(fd) && process.env.TERM !== 'dumb';
}

export function paintFor(fd: number): Paint {
  if (!isInteractive(fd) || process.env.NO_COLOR) return (_style, text) => text;
  // Not an import, so that output without colour does not pay for loading it.
  const library: typeof Chalk = require('chalk');
  const chalk = new library.Chalk({ level: 1 });
  return (style, text) => chalk[style](text);
}

/** The width of the terminal. A pipe or a file has no limit. */
export function columnsOf(fd: typeof STDOUT | typeof STDERR): number {
  return (isTerminal(fd) && (fd === STDERR ? process.stderr : process.stdout).columns) || Infinity;
}

/** The columns to lay text out in. */
export function widthOf(fd: typeof STDOUT | typeof STDERR): number {
  return Math.min(columnsOf(fd), PAGE_WIDTH);
}

/** How to lay out a report on stdout. */
export interface Page {
  readonly paint: Paint;
  readonly width: number;
}

export function stdoutPage(): Page {
  return { paint: paintFor(STDOUT), width: widthOf(STDOUT) };
}

// oxlint-disable-next-line no-control-regex -- finding them is the point
const CONTROL_CODES = /[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** Spells out control codes and changes of text direction, so that text from elsewhere stays text. JSON reads them back. */
export function printable(text: string): string {
  return text.replaceAll(CONTROL_CODES, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Breaks plain text at spaces, but not those in `4m 40s`. Every line starts with the indent. */
export function wrap(text: string, width: number, indent = ''): string[] {
  const lines: string[] = [];
  for (const word of text.split(/ (?!(?<=\d[dhm] )[\d.]+[hms]\b)/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return lines;
}

export function paragraph(text: string, { paint, width }: Page, style: Style, indent = ''): string[] {
  return wrap(text, width, indent).map((line) => paint(style, line));
}
