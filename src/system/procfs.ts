// What Linux's /proc says of processes.
import { constants, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { unlessRefused } from './errors.ts';

export interface ProcessInfo {
  readonly pid: number;
  readonly name: string;
  readonly parent: number;
  readonly group: number;
  /** The group that has its terminal, if that is known. */
  readonly foregroundGroup?: number;
  readonly isZombie: boolean;
  /** In clock ticks since boot, or 0 if unknown. */
  readonly started: number;
  /** Signal n is bit n - 1. It is 0 if unknown. */
  readonly ignoredSignals: bigint;
  /** Text that holds its environment variables, where they may be read. */
  readonly environment: () => string;
}

const readProcFile = (pid: number, name: string): string =>
  unlessRefused(() => readFileSync(`/proc/${pid}/${name}`, 'latin1')) ?? '';

/** Undefined if there is no such process, or no /proc. */
export function processInfo(pid: number): ProcessInfo | undefined {
  const stat = readProcFile(pid, 'stat');
  if (stat === '') return undefined;
  // The name in parentheses may hold anything, so fields are counted from its end. Numbers are as in proc(5).
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  const field = (number: number): number => Number(fields[number - 3]);
  let environment: string | undefined;
  return {
    pid,
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    parent: field(4),
    group: field(5),
    foregroundGroup: field(8),
    isZombie: fields[0] === 'Z',
    started: field(22),
    ignoredSignals: BigInt(field(33)),
    environment: () => (environment ??= readProcFile(pid, 'environ')),
  };
}

/** The signals that were sent to a process and that it has blocked. Undefined without /proc, and under gVisor. */
export function pendingSignalsOf(pid: number): bigint | undefined {
  const digits = /^ShdPnd:\s*(\w+)/m.exec(readProcFile(pid, 'status'))?.[1];
  return digits === undefined ? undefined : BigInt(`0x${digits}`);
}

export const listFromProc = (): (ProcessInfo | undefined)[] =>
  readdirSync('/proc').map(Number).filter(Boolean).map(processInfo);

/** What a process has open at a descriptor, such as `pipe:[7]`. */
export const streamOf = (pid: number, fd: number): string | undefined =>
  unlessRefused(() => readlinkSync(`/proc/${pid}/fd/${fd}`));

/** Whether a process has the pipe that retryctl has at `fd` open, on any descriptor. */
export function hasOpen(pid: number, fd: number, purpose: 'reading' | 'writing'): boolean {
  const pipe = streamOf(process.pid, fd);
  // The mode of the link says how the descriptor was opened.
  const bit = purpose === 'reading' ? constants.S_IRUSR : constants.S_IWUSR;
  const isEnd = (name: string): boolean =>
    streamOf(pid, Number(name)) === pipe && (lstatSync(`/proc/${pid}/fd/${name}`).mode & bit) !== 0;
  return pipe !== undefined && unlessRefused(() => readdirSync(`/proc/${pid}/fd`).some(isEnd)) === true;
}

/** The lock that flock(2) has put on one of retryctl's descriptors. */
export function lockOn(fd: number): 'shared' | 'exclusive' | undefined {
  const kind = /^lock:.* FLOCK +\w+ +(\w+)/m.exec(readProcFile(process.pid, `fdinfo/${fd}`))?.[1];
  if (kind === undefined) return undefined;
  return kind === 'READ' ? 'shared' : 'exclusive';
}
