// A regular expression can take hours on one line, and no timer or signal is heard while it runs. So a search gets a
// moment on this thread, and if that is not enough, starts again on another, which can be stopped.
import { once } from 'node:events';
import { type Context, createContext, Script } from 'node:vm';
import { untilAborted } from '../../common/abort.ts';
import { codeOf } from '../../system/errors.ts';

const LONGEST_BLOCK_MS = 50;

/** For each pattern, whether some line matches it. Both threads run this text. */
const SEARCH = 'patterns.map((pattern) => lines.some((line) => pattern.test(line)))';

/**
 * The worker uses V8's linear-time engine, which ends in a moment what backtracking takes hours over. It is behind a
 * flag, is slower in the usual case, and refuses some patterns, such as those that ignore case.
 */
const WORKER = `
  const { parentPort, workerData } = require('node:worker_threads');
  require('node:v8').setFlagsFromString('--enable-experimental-regexp-engine');
  const linear = (pattern) => { try { return new RegExp(pattern, pattern.flags + 'l'); } catch { return pattern; } };
  const { lines } = workerData, patterns = workerData.patterns.map(linear);
  parentPort.postMessage(${SEARCH});`;

let sandbox: { readonly script: Script; readonly context: Context } | undefined;

function searchBriefly(patterns: readonly RegExp[], lines: readonly string[]): boolean[] | undefined {
  sandbox ??= { script: new Script(`(({ patterns, lines }) => ${SEARCH})(job)`), context: createContext() };
  sandbox.context.job = { patterns, lines };
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: LONGEST_BLOCK_MS });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return undefined;
  }
}

/** A look-around could see the next line, and a negated class could backtrack over many. */
const NEEDS_SINGLE_LINES = /\(\?(?!:)|\[\^|\\[DW]/;

/** False only if no line of the text can match. One search of it all is several times as fast as one for each line. */
export function mayMatchSomeLine(patterns: readonly RegExp[], text: string): boolean {
  if (patterns.some(({ source }) => NEEDS_SINGLE_LINES.test(source))) return true;
  const multiline = patterns.map((pattern) => new RegExp(pattern, `${pattern.flags}m`));
  return searchBriefly(multiline, [text])?.includes(true) ?? true;
}

async function searchInWorker(
  patterns: readonly RegExp[],
  lines: readonly string[],
  abort: AbortSignal,
): Promise<boolean[] | undefined> {
  const { Worker } = await import('node:worker_threads');
  // Otherwise Node connects the worker's streams to ours, which makes those non-blocking.
  const worker = new Worker(WORKER, { eval: true, workerData: { patterns, lines }, stdout: true, stderr: true });
  try {
    return (await untilAborted(once(worker, 'message'), abort))?.[0];
  } finally {
    void worker.terminate();
  }
}

/** The patterns that match some line. Undefined if the search is slow, and `abort` ends it. */
export async function matchingPatterns(
  patterns: readonly RegExp[],
  lines: readonly string[],
  abort: AbortSignal,
): Promise<RegExp[] | undefined> {
  const found =
    searchBriefly(patterns, lines) ?? (abort.aborted ? undefined : await searchInWorker(patterns, lines, abort));
  return found && patterns.filter((_, index) => found[index]);
}
