import type { Child, Program } from './child.ts';
import type { HeldBytes, Input, PipeUse } from './input.ts';
import type { PipeReader } from './pipe-reader.ts';
import type { Pipe, PipeState } from './pipes.ts';
import type { ProcessInfo } from './procfs.ts';

/** All that Linux's system calls do better than Node can. `linux/` and `portable/` each have a way to do it. */
export interface Platform {
  /** Whether a command can be given an argument that is not UTF-8. */
  readonly passesRawBytes: boolean;
  /** Rejects with the system's reason if the program cannot start. */
  startChild(program: Program): Promise<Child>;
  /** Runs work that starts many commands, which may then share what each would set up for itself. */
  whileStartingMany<T>(work: () => Promise<T>): Promise<T>;
  /** Whether a child of retryctl's is an orphan that it has adopted. */
  isAdopted(pid: number): boolean;
  listProcesses(): (ProcessInfo | undefined)[];
  openFileLimit(): number;

  /** Catches those of the signals that would end retryctl which not every system has, or can catch. */
  listenToRareSignals(listener: (signal: number) => void): void;
  ignoreSignal(signal: number): void;
  disableCoreDump(): void;
  /** Ends the process without waiting for its threads. It returns if it cannot. */
  exitAtOnce(status: number): void;

  /** A real pipe. Node's own `stdio: 'pipe'` is a socket, which a command cannot open as /dev/stdout. */
  makePipe(): Pipe;
  enlargePipe(fd: number): void;
  readPipe(fd: number): PipeReader;
  replayPipe(fd: number, held: HeldBytes, use: PipeUse): Promise<Input>;
  /** Resolves to the number of bytes read, or to undefined once `abort` fires. */
  readWhenReady(fd: number, buffer: Buffer, abort: AbortSignal): Promise<number | undefined>;
  /** These three are undefined where that cannot be known. */
  stateOfPipe(fd: number): PipeState | undefined;
  isHungUp(fd: number): boolean | undefined;
  isWritable(fd: number): boolean | undefined;
  /** Sends part of a file to a pipe without copying it. Resolves to the bytes sent: 0 if the ordinary way is needed. */
  sendFile(to: number, from: number, position: number, length: number): Promise<number>;
  isTerminal(fd: number): boolean;
  isStdoutAJobLog(): boolean;

  /** Moves on the position that all copies of a descriptor share, and returns it. It is -1 if that fails. */
  moveForward(fd: number, bytes: number): number;
  /** Whether two descriptors of one file are copies, as after `3<&0`. */
  sharePosition(a: number, b: number): boolean;
  /** The same file with a position of its own, if this user can open it again. */
  reopen(fd: number): number | undefined;
  /** Takes a lock that lasts until the descriptor is closed. False only if another process has it. */
  tryLock(fd: number): boolean;
  /** Closes `from`, and gives `to` the lock that flock(2) has put on it, if any. Returns false if that fails. */
  closeAndMoveLock(from: number, to: number): boolean;
  /** A file that never had a name, if the file system can make one. With `isToBeNamed`, only if `nameFile` will work. */
  openUnnamed(folder: string, mode: number, isToBeNamed: boolean): number | undefined;
  nameFile(fd: number, path: string): boolean;
}
