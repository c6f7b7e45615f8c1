import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs';
import { untilAborted } from '../../common/abort.ts';
import { SIGNALS } from '../../common/signals.ts';
import { unlessRefused } from '../errors.ts';
import { isStdoutAJobLog } from '../job-log.ts';
import { PipeReader } from '../pipe-reader.ts';
import type { Platform } from '../platform-interface.ts';
import { lockOn } from '../procfs.ts';
import { listen } from '../signal-listeners.ts';
import { loadLibc } from './libc.ts';
import { LinuxChild, LinuxParent } from './linux-child.ts';
import { PRCTL, SystemCalls } from './system-calls.ts';

const LOCKS = { shared: 1, exclusive: 2 };
const LOCK_NB = 4;
const EWOULDBLOCK = 11;
const SEEK_CUR = 1;
const PR_SET_DUMPABLE = 4;
const AT_FDCWD = -100;
const AT_SYMLINK_FOLLOW = 0x400;
const SIG_IGN = 1;
const LINKAT = 'int linkat(int, const char *, int, const char *, int)';
/** A crash raises these too. It would repeat for ever if the handler stayed in place. */
const FAULT_SIGNALS: readonly NodeJS.Signals[] = ['SIGSEGV', 'SIGBUS', 'SIGILL', 'SIGFPE', 'SIGTRAP', 'SIGSYS'];

/** Undefined without koffi. What needs only /proc is left to `portable`. */
export function linuxPlatform(portable: Platform): Platform | undefined {
  const libc = loadLibc();
  if (!libc) return undefined;
  const calls = new SystemCalls(libc);
  const flock = (fd: number, kind: keyof typeof LOCKS): boolean =>
    libc.call('int flock(int, int)', fd, LOCKS[kind] | LOCK_NB) === 0;
  let parent: LinuxParent | undefined;
  const parentOfCommands = (): LinuxParent => (parent ??= new LinuxParent(calls));
  return {
    passesRawBytes: true,
    startChild: async (program) => new LinuxChild(parentOfCommands(), program),
    whileStartingMany: (work) => parentOfCommands().detector().keepDuring(work),
    isAdopted: (pid) => parent?.collector.isWatching(pid) === false,
    listProcesses: () => portable.listProcesses(),
    openFileLimit: () => Number(calls.fileLimits()[0]),

    listenToRareSignals(listener) {
      portable.listenToRareSignals(listener);
      for (const name of FAULT_SIGNALS) {
        listen(name, listener);
        const arm = calls.oneShotHandler(SIGNALS[name]);
        process.prependListener(name, arm);
        arm();
      }
    },
    ignoreSignal: (signal) => libc.call('void *signal(int, long)', signal, SIG_IGN),
    disableCoreDump: () => libc.call(PRCTL, PR_SET_DUMPABLE, 0, 0, 0, 0),
    exitAtOnce: (status) => libc.call('void _exit(int)', status),

    makePipe: () => calls.pipe(),
    enlargePipe: (fd) => calls.enlargePipe(fd),
    readPipe: (fd) => new PipeReader(fd, calls),
    replayPipe: async (fd, held) => new (await import('./exact-pipe.ts')).ExactPipe(calls, fd, held),
    async readWhenReady(fd, buffer, abort) {
      // A read cannot be called off, so the waiting is done without one.
      while (!abort.aborted && calls.stateOfPipe(fd) === 'empty') await untilAborted(calls.whenReadable(fd), abort);
      // Signals and timers get a turn, however much input is ready.
      await new Promise(setImmediate);
      return abort.aborted ? undefined : readSync(fd, buffer);
    },
    stateOfPipe: (fd) => calls.stateOfPipe(fd),
    isHungUp: (fd) => calls.isHungUp(fd),
    isWritable: (fd) => calls.isWritable(fd),
    sendFile: (to, from, position, length) => calls.sendFile(to, from, position, length),
    isTerminal: (fd) => libc.call('int isatty(int)', fd) === 1,
    isStdoutAJobLog: () => isStdoutAJobLog((fd) => calls.makerOfSocket(fd)),

    moveForward: (fd, bytes) => libc.call('long lseek(int, long, int)', fd, bytes, SEEK_CUR),
    sharePosition(a, b) {
      // A flag that is set on one copy shows on the other.
      const [own, before] = [calls.statusFlags(a), calls.statusFlags(b)];
      calls.setStatusFlags(a, own ^ constants.O_NONBLOCK);
      const after = calls.statusFlags(b);
      calls.setStatusFlags(a, own);
      return before !== after;
    },
    reopen: (fd) => unlessRefused(() => openSync(`/proc/self/fd/${fd}`, calls.statusFlags(fd))),
    tryLock: (fd) => flock(fd, 'exclusive') || libc.errno !== EWOULDBLOCK,
    closeAndMoveLock(from, to) {
      const lock = lockOn(from);
      closeSync(from);
      return lock === undefined || flock(to, lock);
    },
    // It gets its name through /proc.
    openUnnamed: (folder, mode, isToBeNamed) =>
      portable.openUnnamed(folder, mode, isToBeNamed && !existsSync('/proc/self')),
    nameFile: (fd, path) => libc.call(LINKAT, AT_FDCWD, `/proc/self/fd/${fd}`, AT_FDCWD, path, AT_SYMLINK_FOLLOW) === 0,
  };
}
