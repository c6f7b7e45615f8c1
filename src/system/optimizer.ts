import { setFlagsFromString } from 'node:v8';

const REST_MS = 10_000;

/**
 * Runs work with V8's optimizing compiler off for the first seconds. Beside quick commands, its thread takes more
 * processor time from them than it saves. It is turned on again, as code caches fit only the flags they were made with.
 */
export async function withOptimizerDelayed<T>(work: () => Promise<T>): Promise<T> {
  const resume = (): void => setFlagsFromString('--opt');
  setFlagsFromString('--no-opt');
  const timer = setTimeout(resume, REST_MS);
  try {
    return await work();
  } finally {
    clearTimeout(timer);
    resume();
  }
}
