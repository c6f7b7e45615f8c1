/** Thrown by a parser. The message gives the rule and the way out; the caller adds where the value came from. */
export class BadValue extends Error {}

/** Bad input: every mistake that was found, each a sentence. */
export class UsageError extends Error {
  constructor(readonly mistakes: readonly string[]) {
    super(mistakes.join('\n'));
  }
}

export interface Problem {
  readonly message: string;
  /** Where it is in a config file. */
  readonly line?: number | undefined;
}

/** A value as someone wrote it. */
export interface Written {
  /** The flag or field that holds it. */
  readonly label: string;
  readonly text: string;
  readonly line?: number | undefined;
  /** `FILE:LINE`, for a flag from a flags file. */
  readonly place?: string | undefined;
}

export const placed = (message: string, written: Written | undefined): string =>
  written?.place ? `${written.place}: ${message}` : message;

const LONGEST_QUOTE = 60;

/** Shows a value in a message: bare if it is one plain word, quoted otherwise. */
export function quote(text: string): string {
  const shown = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
  return /^[\w.,:/@+=-]+$/.test(shown) ? shown : `'${shown}'`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Collects mistakes, so that all of them can be reported at once. */
export class Problems {
  readonly found: Problem[] = [];
  readonly #refused = new Set<Written | undefined>();

  add(message: string, line?: number): void {
    this.found.push({ message, line });
  }

  reject(written: Written, rule: string): void {
    this.#refused.add(written);
    this.add(placed(`${written.label} ${quote(written.text)}: ${rule}`, written), written.line);
  }

  hasRefused(written: Written | undefined): boolean {
    return this.#refused.has(written);
  }

  /** The parsed value, or undefined if it is absent or was refused. */
  parse<T>(written: Written | undefined, parser: (text: string) => T): T | undefined {
    if (!written) return undefined;
    try {
      return parser(written.text);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      this.reject(written, error.message);
      return undefined;
    }
  }

  /** Runs a step whose errors already say what they are about, which lets it keep a secret value out of them. */
  guard<T>(step: () => T, about?: Written): T | undefined {
    try {
      return step();
    } catch (error) {
      return this.catch(error, about);
    }
  }

  /** Adds a BadValue, and throws anything else again. */
  catch(error: unknown, about?: Written): undefined {
    if (!(error instanceof BadValue)) throw error;
    this.add(placed(error.message, about));
  }

  toError(): UsageError {
    return new UsageError(this.found.map(({ message }) => message));
  }

  throwIfAny(): void {
    if (this.found.length > 0) throw this.toError();
  }
}

export function placeOf(path: string, line: number | undefined): string {
  return (path === '-' ? 'stdin' : path) + (line ? `:${line}` : '');
}
