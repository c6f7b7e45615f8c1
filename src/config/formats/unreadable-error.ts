/** A file that cannot be read as its kind. */
export class Unreadable extends Error {
  constructor(
    message: string,
    readonly line?: number,
    /** The file may be fine: it is a template, or is too large but mentions no policy. */
    readonly mayBeValid = false,
  ) {
    super(message);
  }
}

export const DEEPEST_NESTING = 200;

export function tooDeep(line: number): Unreadable {
  return new Unreadable(`nested more than ${DEEPEST_NESTING} levels deep, the most that is read; flatten it`, line);
}

export function tooDense(line?: number): Unreadable {
  return new Unreadable('it has too many lines or values to parse; split it up', line);
}

/** As against a file that is past a limit. */
export const isSyntaxError = ({ message }: Unreadable): boolean => message.startsWith('not valid');

/** What a file has used of YAML's limits. The documents inside its strings count too. */
export interface Used {
  lexemes: number;
  aliasedNodes: number;
}

export const nothingUsed = (): Used => ({ lexemes: 0, aliasedNodes: 0 });
