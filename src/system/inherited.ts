// What the caller gave retryctl, and a command must get in turn. Node has changed most of it by now, so it comes from
// the notes that bin/retryctl.js leaves in RETRYCTL_GIVEN*. Under plain `node` there are none.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { fromNulTerminated } from './bytes.ts';
import { isReadOnly } from './descriptors.ts';
import { unlessRefused } from './errors.ts';

export interface Inherited {
  /** Each is `NAME=value`. */
  readonly environment: readonly string[];
  readonly descriptors: readonly number[];
  /** Signal n is bit n - 1. */
  readonly ignoredSignals: bigint;
  readonly blockedSignals: bigint;
  /** The soft limit, which Node raises. */
  readonly openFileLimit: number | undefined;
}

const NOTES = 'RETRYCTL_GIVEN';
/** What the launcher puts before the name of a variable that it hides from Node. */
const HIDDEN = /^RETRYCTL_GIVEN_(?=[A-Z])/;

function readProcList(name: string): string[] | undefined {
  const bytes = unlessRefused(() => readFileSync(`/proc/self/${name}`));
  return bytes && fromNulTerminated(bytes);
}

/** Node's own view of the variables, with those that the launcher hid from it put back. */
function environmentInNode(): string[] {
  const entries = readProcList('environ') ?? Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  return entries.map((entry) => entry.replace(HIDDEN, '')).filter((entry) => !entry.startsWith(NOTES));
}

/** Undefined without /proc, or if the variables were too many to note. */
function notedEnvironment(partCount: number): string[] | undefined {
  const parts = Array.from({ length: partCount - 1 }, (_, index) => process.env[`${NOTES}_${index + 1}`]);
  const isWhole = parts.length > 0 && !parts.includes(undefined);
  return isWhole ? fromNulTerminated(Buffer.from(parts.join(''), 'base64')) : undefined;
}

/** Tells the caller's descriptors from Node's by their looks. Nothing may have been opened yet. */
function guessDescriptors(): number[] {
  const open = (unlessRefused(() => readdirSync('/proc/self/fd')) ?? []).map(Number).filter((fd) => fd > 2);
  const links = new Map(open.map((fd) => [fd, unlessRefused(() => readlinkSync(`/proc/self/fd/${fd}`))]));
  const isCallers = (fd: number): boolean => {
    const link = links.get(fd);
    if (link === undefined || link.startsWith('anon_inode:')) return false;
    // Node makes both ends of its own pipes together, so they are next to each other.
    const isOtherEnd = (other: number): boolean => links.get(other) === link && isReadOnly(other) !== isReadOnly(fd);
    return !(link.startsWith('pipe:') && [fd - 1, fd + 1].some(isOtherEnd));
  };
  return [0, 1, 2, ...open.filter(isCallers)];
}

function readInherited(): Inherited {
  const words = process.env[NOTES]?.split(' ') ?? [];
  const noted = (prefix: string): string[] =>
    words.filter((word) => word.startsWith(prefix)).map((word) => word.slice(prefix.length));
  const descriptors = noted('/dev/fd/').map(Number);
  return {
    environment: notedEnvironment(Number(noted('parts:')[0] ?? 0)) ?? environmentInNode(),
    descriptors: descriptors.length > 0 ? descriptors.toSorted((a, b) => a - b) : guessDescriptors(),
    ignoredSignals: BigInt(`0x${noted('SigIgn:')[0] ?? 0}`),
    blockedSignals: BigInt(`0x${noted('SigBlk:')[0] ?? 0}`),
    openFileLimit: Number(process.env[`${NOTES}_0`]) || undefined,
  };
}

let state: Inherited | undefined;

export function inherited(): Inherited {
  return (state ??= readInherited());
}

/** Without the launcher's notes, the caller's descriptors can be told only before any file is opened. */
export function noteInheritedWithoutLauncher(): void {
  if (!process.env[NOTES]) inherited();
}

/** retryctl's arguments, with the bytes that Node has replaced because they are not UTF-8. */
export function givenArguments(): string[] {
  const args = process.argv.slice(2);
  if (!args.some((word) => word.includes('\ufffd'))) return args;
  // Where the bytes cannot be had, a stand-in marks the argument as not text.
  return readProcList('cmdline')?.slice(-args.length) ?? args.map((word) => word.replaceAll('\ufffd', '\udcff'));
}
