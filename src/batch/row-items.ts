// CSV and TSV, as spreadsheets save them.
import Papa from 'papaparse';
import { quote, UsageError } from '../common/problems.ts';
import { listWords } from '../common/words.ts';
import type { JsonPath } from '../policy/json-test.ts';
import { hasRawBytes } from '../system/bytes.ts';
import { LARGEST_FILE } from '../system/files.ts';
import type { Filling, Placeholder } from '../targets/placeholders/template.ts';
import type { Item, ItemFormat } from './item.ts';

const MOST_COLUMNS_NAMED = 12;
const BAD_QUOTE = 'a quote is out of place; write a quote inside a quoted cell twice';

/** A cell is a string, so a path with dots can only be a column's name. */
const columnOf = (path: JsonPath): string => path.join('.');
const isBlank = (cell: string): boolean => cell.trim() === '';

/** People who type `id, name` put that space in the rows too. */
function delimiterOf(header: string): string {
  const unquoted = header.replaceAll(/"[^"]*"/g, '_');
  const mark = unquoted.includes(';') && !unquoted.includes(',') ? ';' : ',';
  const [, ...laterNames] = unquoted.split(mark);
  return laterNames.length > 0 && laterNames.every((name) => name.startsWith(' ')) ? `${mark} ` : mark;
}

export class RowItems implements ItemFormat {
  header: string | undefined;
  #columns: readonly string[] | undefined;
  #delimiter: string | undefined;
  /** The lines so far of a row with a line break in a cell. */
  #unfinished: { source: string; readonly line: number } | undefined;

  constructor(
    format: 'csv' | 'tsv',
    readonly placeholders: readonly Placeholder[],
  ) {
    if (format === 'tsv') this.#delimiter = '\t';
  }

  get isInMidItem(): boolean {
    return this.#unfinished !== undefined;
  }

  #takeHeader(cells: readonly string[], source: string, line: number): void {
    const refuse = (why: string): UsageError => new UsageError([`the header in line ${line} of stdin ${why}`]);
    const columns = cells.map((cell) => cell.trim());
    if (hasRawBytes(source)) throw refuse('is not UTF-8; save it as CSV UTF-8');
    const twice = columns.find((name, index) => name !== '' && columns.indexOf(name) !== index);
    if (twice) throw refuse(`has the column ${quote(twice)} twice; rename one`);
    const lacking = this.placeholders.find(({ path }) => path?.length && !columns.includes(columnOf(path)));
    const named = listWords(columns.slice(0, MOST_COLUMNS_NAMED).map(quote), 'and');
    if (lacking) throw refuse(`has no column for ${lacking.text}; its columns are ${named}`);
    this.#columns = columns;
    this.header = (this.header === undefined ? '' : `${this.header}\n`) + source;
  }

  #itemOf(cells: readonly string[], columns: readonly string[], source: string, line: number): Item {
    const failed = (problem: string): Item => ({ text: source, line, problem });
    if (hasRawBytes(source)) return failed('it is not UTF-8; save the input as CSV UTF-8');
    if (this.#delimiter?.endsWith(' ') && cells.length < columns.length) {
      return failed(`it has too few cells; separate them with ${quote(this.#delimiter)}, as the header does`);
    }
    if (cells.some((cell, index) => !columns[index] && !isBlank(cell))) {
      return failed('it has a cell that the header has no name for; name the column, or put the cell in quotes');
    }
    const members = cells.flatMap((cell, index) =>
      columns[index] ? `${JSON.stringify(columns[index])}:${JSON.stringify(cell)}` : [],
    );
    const json = `{${members.join(',')}}`;
    const fieldAt = (path: JsonPath): Filling | undefined => {
      const text = cells[columns.indexOf(columnOf(path))];
      return text === undefined ? undefined : { text };
    };
    return { text: json, json, source, line, fieldAt };
  }

  #takeRow(source: string, line: number): Item | undefined {
    const delimiter = this.#delimiter ?? delimiterOf(source);
    const {
      data: [cells = []],
      errors,
    } = Papa.parse<string[]>(source, { delimiter, newline: '\n' });
    const isMalformed = errors.some(({ code }) => code === 'InvalidQuotes');
    this.#unfinished = errors.length > 0 && !isMalformed ? { source, line } : undefined;
    if (this.#unfinished || (!isMalformed && cells.every(isBlank))) return undefined;
    this.#delimiter = delimiter;
    const columns = this.#columns;
    if (isMalformed && !columns) throw new UsageError([`in the header in line ${line} of stdin, ${BAD_QUOTE}`]);
    if (!columns) this.#takeHeader(cells, source, line);
    if (!columns) return undefined;
    if (isMalformed) return { text: source, line, problem: BAD_QUOTE };
    // Files that have been joined each bring their header.
    if (columns.length > 1 && columns.every((name, index) => name === cells[index]?.trim())) return undefined;
    return this.#itemOf(cells, columns, source, line);
  }

  add(text: string, line: number): Item | undefined {
    const unfinished = this.#unfinished;
    if (!unfinished) {
      // Excel's way to name the delimiter.
      const stated = this.header === undefined ? /^sep=(.)$/.exec(text)?.[1] : undefined;
      if (stated === undefined) return this.#takeRow(text, line);
      [this.#delimiter, this.header] = [stated, text];
      return undefined;
    }
    unfinished.source += `\n${text}`;
    if (unfinished.source.length > LARGEST_FILE) {
      throw new UsageError([`a quote in line ${unfinished.line} of stdin is not closed within 16 MiB; close it`]);
    }
    // Only a quote that is not doubled can end the cell.
    return text.replaceAll('""', '').includes('"') ? this.#takeRow(unfinished.source, unfinished.line) : undefined;
  }

  end(): Item | undefined {
    const unfinished = this.#unfinished;
    this.#unfinished = undefined;
    return unfinished && { text: unfinished.source, line: unfinished.line, problem: 'a quote in it is never closed' };
  }
}
