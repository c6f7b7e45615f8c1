// For systems that lack koffi or Linux's calls. It uses Node's own functions, and `mkfifo`, `ps` and `perl`.
import { execFileSync } from 'node:child_process';
import { closeSync, constants, fstatSync, openSync, read } from 'node:fs';
import { isatty } from 'node:tty';
import { promisify } from 'node:util';
import { untilAborted } from '../../common/abort.ts';
import { isReadOnly } from '../descriptors.ts';
import { unlessRefused } from '../errors.ts';
import { isStdoutAJobLog } from '../job-log.ts';
import { PipeReader } from '../pipe-reader.ts';
import type { Platform } from '../platform-interface.ts';
import { listFromProc, lockOn } from '../procfs.ts';
import { listenToLinuxSignals } from '../signal-listeners.ts';
import { makeFifo } from './fifo.ts';
import { askPerl } from './perl.ts';
import { listWithPs } from './ps.ts';

const O_TMPFILE = 0o20000000 | constants.O_DIRECTORY;
/** Flips a flag of STDIN and back, and says whether descriptor 3 showed that. */
const SHARES_FLAGS = `do { open B, "<&=3"; $x = fcntl B, F_GETFL, 0; $own = fcntl STDIN, F_GETFL, 0;
  fcntl STDIN, F_SETFL, $own ^ O_NONBLOCK; $y = fcntl B, F_GETFL, 0; fcntl STDIN, F_SETFL, $own + 0; $x != $y }`;

const nothing = (): undefined => undefined;

/** On Linux without koffi, /proc and O_TMPFILE still serve. */
export function portablePlatform(isLinux: boolean): Platform {
  return {
    passesRawBytes: false,
    startChild: async (program) => (await import('./portable-child.ts')).PortableChild.start(program),
    whileStartingMany: (work) => work(),
    isAdopted: () => false,
    listProcesses: isLinux ? listFromProc : listWithPs,
    openFileLimit: () => Number(execFileSync('/bin/sh', ['-c', 'ulimit -n'], { encoding: 'utf8' })) || Infinity,

    listenToRareSignals: isLinux ? listenToLinuxSignals : nothing,
    ignoreSignal: nothing,
    disableCoreDump: nothing,
    exitAtOnce: nothing,

    makePipe: makeFifo,
    enlargePipe: nothing,
    readPipe: (fd) => new PipeReader(fd),
    async replayPipe(fd, held, { isMeantForCommand, attemptsOverlap, notifier }) {
      if (!isMeantForCommand()) return new (await import('./passed-pipe.ts')).PassedPipe(fd);
      const pipe = new (await import('./read-ahead-pipe.ts')).ReadAheadPipe(fd, held, notifier);
      if (attemptsOverlap) await pipe.readToEnd();
      return pipe;
    },
    readWhenReady(fd, buffer, abort) {
      // A read cannot be called off. That of a file ends soon, and what it has taken must not be lost.
      const reading = promisify(read)(fd, buffer, 0, buffer.length, null).then(({ bytesRead }) => bytesRead);
      return fstatSync(fd).isFile() ? reading : untilAborted(reading, abort);
    },
    stateOfPipe: nothing,
    isHungUp: nothing,
    isWritable: nothing,
    sendFile: () => Promise.resolve(0),
    isTerminal: (fd) => isatty(fd),
    isStdoutAJobLog: () => isLinux && isStdoutAJobLog(nothing),

    moveForward: (fd, bytes) => Number(askPerl(`0 + (sysseek(STDIN, ${bytes}, 1) // -1)`, fd) || -1),
    sharePosition: (a, b) => askPerl(SHARES_FLAGS, a, b) === '1',
    reopen: (fd) =>
      isLinux ? unlessRefused(() => openSync(`/proc/self/fd/${fd}`, isReadOnly(fd) ? 'r' : 'r+')) : undefined,
    // The lock belongs to the open file, and so outlasts Perl.
    tryLock: (fd) => askPerl('flock(STDIN, 6) || !$!{EWOULDBLOCK} ? "" : "taken"', fd) !== 'taken',
    closeAndMoveLock(from) {
      const lock = lockOn(from);
      closeSync(from);
      return lock === undefined;
    },
    openUnnamed: (folder, mode, isToBeNamed) =>
      isLinux && !isToBeNamed ? unlessRefused(() => openSync(folder, O_TMPFILE | constants.O_RDWR, mode)) : undefined,
    nameFile: () => false,
  };
}
