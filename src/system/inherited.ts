// What the caller gave retryctl, and a command must get in turn. Node has changed most of it by now, so it comes from
// the notes that bin/retryctl.js leaves in RETRYCTL_GIVEN*. Under plain `node` there are none.
import { constants, fstatSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { lazily } from '../common/lazily.ts';
import { fromNulTerminated } from './bytes.ts';
import { isReadOnly } from './descriptors.ts';
import { unlessRefused } from './errors.ts';

export interface Inherited {
  /** Each is `NAME=value`. */
  readonly environment: () => readonly string[];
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

/** Where there is no list of the open descriptors, those below this are tried. */
const MOST_TRIED = 256;

const statsOf = (fd: number): Stats | undefined => unlessRefused(() => fstatSync(fd));

/** Tells the caller's descriptors from Node's by their looks. Nothing may have been opened yet. */
function guessDescriptors(): number[] {
  const open = unlessRefused(() => readdirSync('/dev/fd').map(Number)) ?? [...Array(MOST_TRIED).keys()];
  const isCallers = (fd: number): boolean => {
    const stats = statsOf(fd);
    // An epoll or event descriptor is of no type.
    if (!stats || (stats.mode & constants.S_IFMT) === 0) return false;
    // Node makes both ends of its own pipes together, so they are next to each other.
    const isOtherEnd = (other: number): boolean =>
      other > 2 && statsOf(other)?.ino === stats.ino && isReadOnly(other) !== isReadOnly(fd);
    return !(stats.isFIFO() && [fd - 1, fd + 1].some(isOtherEnd));
  };
  return open.filter((fd) => fd <= 2 || isCallers(fd));
}

function readInherited(): Inherited {
  const words = process.env[NOTES]?.split(' ') ?? [];
  const noted = (prefix: string): string[] =>
    words.filter((word) => word.startsWith(prefix)).map((word) => word.slice(prefix.length));
  const listed = noted('/dev/fd/').map(Number);
  const descriptors = listed.length > 0 ? listed : [...noted('tried:').map(Number), ...guessDescriptors()];
  return {
    environment: lazily(() => notedEnvironment(Number(noted('parts:')[0] ?? 0)) ?? environmentInNode()),
    // On macOS the launcher lists the shell's own descriptor too, which closes when Node starts.
    descriptors: [...new Set(descriptors)].filter(statsOf).toSorted((a, b) => a - b),
    ignoredSignals: BigInt(`0x${noted('SigIgn:')[0] ?? 0}`),
    blockedSignals: BigInt(`0x${noted('SigBlk:')[0] ?? 0}`),
    openFileLimit: Number(process.env[`${NOTES}_0`]) || undefined,
  };
}

/** The first call must come before any file is opened, which could be taken for one of the caller's. */
export const inherited = lazily(readInherited);

/** retryctl's arguments, with the bytes that Node has replaced because they are not UTF-8. */
export function givenArguments(): string[] {
  const args = process.argv.slice(2);
  if (!args.some((word) => word.includes('\ufffd'))) return args;
  // Where the bytes cannot be had, a stand-in marks the argument as not text.
  return readProcList('cmdline')?.slice(-args.length) ?? args.map((word) => word.replaceAll('\ufffd', '\udcff'));
}
