// V8 has no API for these. Each flag is put back afterwards, as code caches fit only the flags that they were made with.
import type * as V8 from 'node:v8';

export function setV8Flags(...flags: readonly string[]): void {
  const { setFlagsFromString }: typeof V8 = require('node:v8');
  for (const flag of flags) setFlagsFromString(flag);
}

/** Beside quick commands, the optimizing compiler's thread takes more time than it saves in the first seconds. */
export function delayOptimizer(): () => void {
  const restore = (): void => setV8Flags('--opt');
  setV8Flags('--no-opt');
  setTimeout(restore, 10_000);
  return restore;
}

/** Under thousands of requests a second, V8 would double the memory to collect less often. Node's own code loads first. */
export function keepHeapSmall(): () => void {
  const timer = setTimeout(setV8Flags, 200, '--semi-space-growth-factor=1', '--heap-growing-percent=30');
  return () => {
    clearTimeout(timer);
    setV8Flags('--semi-space-growth-factor=2', '--heap-growing-percent=0');
  };
}
