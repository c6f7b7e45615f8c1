import { platform } from './platform.ts';
import type { ProcessInfo } from './procfs.ts';

let latestList: readonly ProcessInfo[] | undefined;

/** Makes the next list a new one. */
export function forgetProcesses(): void {
  latestList = undefined;
}

/** Every process that has not ended. One list serves a turn of the event loop, as many commands may be ending at once. */
export function listProcesses(): readonly ProcessInfo[] {
  if (latestList) return latestList;
  const all = platform().listProcesses();
  setImmediate(forgetProcesses);
  return (latestList = all.filter((info): info is ProcessInfo => info?.isZombie === false));
}
