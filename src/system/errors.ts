import { getSystemErrorMap } from 'node:util';
import { BadValue, messageOf } from '../common/problems.ts';

export function codeOf(error: unknown): string | undefined {
  return typeof error === 'object' && error && 'code' in error && typeof error.code === 'string'
    ? error.code
    : undefined;
}

/** The system's words for an error, such as "no such file or directory", without Node's call and path. */
export function reasonOf(error: unknown): string {
  // OpenSSL and the HTTP parser give their words apart from their codes and source lines.
  if (error instanceof Error && 'reason' in error && typeof error.reason === 'string') return error.reason;
  const code = codeOf(error);
  return [...getSystemErrorMap().values()].find(([name]) => name === code)?.[1] ?? messageOf(error);
}

/** Runs a step on a file that the user named, so that a failure counts as bad input. */
export function onUsersFile<T>(verb: 'read' | 'write', step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new BadValue(`cannot ${verb} it (${reasonOf(error)}); check the path and its permissions`);
  }
}

/** The step's result, or undefined if the system refuses it. */
export function unlessRefused<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!codeOf(error)) throw error;
    return undefined;
  }
}

export const succeeds = (step: () => unknown): boolean => unlessRefused(() => [step()]) !== undefined;
