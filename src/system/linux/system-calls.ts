// The system calls that Node lacks, where they take more than a line or have several callers.
import { writeSync } from 'node:fs';
import { CHUNK_SIZE, type Pipe, type PipeState } from '../pipes.ts';
import { type Libc, systemError } from './libc.ts';

const EAGAIN = 11;
const O_ASYNC = 0o20000;
const O_CLOEXEC = 0o2000000;
const F_SETFD = 2;
const F_GETFL = 3;
const F_SETFL = 4;
const F_SETOWN = 8;
const F_SETSIG = 10;
const F_SETPIPE_SZ = 1031;
const FIONREAD = 0x541b;
const POLL = 'int poll(void *, unsigned long, int)';
export const PRCTL = 'int prctl(int, long, long, long, long)';
const SENDFILE = 'long sendfile(int, int, void *, size_t)';
const POLLIN = 1;
const POLLOUT = 4;
const RLIMIT_NOFILE = 7;
const SPLICE_F_NONBLOCK = 2;
const MSG_PEEK_DONTWAIT = 0x2 | 0x40;
const SOL_SOCKET = 1;
const SO_PEERCRED = 17;
const PR_SET_CHILD_SUBREAPER = 36;
const SIGKILL = 9;
const SA_RESETHAND = 1 << 31;
/** `struct sigaction` as 32-bit words. */
const SIGACTION = { length: 38, flagsIndex: 34 };

export class SystemCalls {
  /** Room for what a call takes or gives back. */
  readonly #pair = new Int32Array(2);

  constructor(readonly libc: Libc) {}

  #fcntl(fd: number, command: number, value: number): number {
    return this.libc.call('int fcntl(int, int, int)', fd, command, value);
  }

  pipe(): Pipe {
    const ends = this.#pair;
    if (this.libc.call('int pipe2(void *, int)', ends, O_CLOEXEC) < 0) {
      throw new Error(`cannot make a pipe (errno ${this.libc.errno}); raise the limit on open files`);
    }
    return { read: ends[0] ?? -1, write: ends[1] ?? -1 };
  }

  /** Does nothing if the descriptor is no pipe, or the user's allowance of pipe memory is used up. */
  enlargePipe(fd: number): void {
    this.#fcntl(fd, F_SETPIPE_SZ, CHUNK_SIZE);
  }

  statusFlags(fd: number): number {
    return this.#fcntl(fd, F_GETFL, 0);
  }

  setStatusFlags(fd: number, flags: number): void {
    this.#fcntl(fd, F_SETFL, flags);
  }

  setCloseOnExec(fd: number, isOn: boolean): void {
    this.#fcntl(fd, F_SETFD, Number(isOn));
  }

  bytesUnread(fd: number): number {
    const count = this.#pair;
    this.libc.call('int ioctl(int, unsigned long, void *)', fd, FIONREAD, count);
    return count[0] ?? 0;
  }

  /** Copies a pipe's or socket's first bytes into an empty pipe, and leaves them unread. 0 is the end of input. */
  peek(from: number, to: number, scratch: Buffer): number | 'nothing-yet' {
    const { libc } = this;
    const copied = libc.call('long tee(int, int, size_t, int)', from, to, scratch.length, SPLICE_F_NONBLOCK);
    if (copied >= 0) return copied;
    if (libc.errno === EAGAIN) return 'nothing-yet';
    const seen = libc.call('long recv(int, void *, size_t, int)', from, scratch, scratch.length, MSG_PEEK_DONTWAIT);
    if (seen >= 0) return seen && writeSync(to, scratch, 0, seen);
    if (libc.errno === EAGAIN) return 'nothing-yet';
    throw systemError(libc.errno);
  }

  /** Sends on another thread. Resolves to the bytes sent: 0 on any failure. */
  sendFile(to: number, from: number, position: number, length: number): Promise<number> {
    const send = this.libc.bind(SENDFILE);
    return new Promise((resolve) => {
      const offset = BigInt64Array.of(BigInt(position));
      // The callback also keeps `offset` from being collected while the kernel uses it.
      send.async(to, from, offset, length, () => resolve(Number(offset[0]) - position));
    });
  }

  /** The same, on this thread, for a pipe that does not block. */
  sendFileNow(to: number, from: number, position: number, length: number): number {
    return Math.max(0, this.libc.call(SENDFILE, to, from, BigInt64Array.of(BigInt(position)), length));
  }

  /** Errors and hang-ups count too, whatever events are asked for. */
  #hasEvent(fd: number, events: number): boolean {
    this.#pair[0] = fd;
    this.#pair[1] = events;
    return this.libc.call(POLL, this.#pair, 1, 0) > 0;
  }

  /** Whether no one is left at the other end of a pipe or socket. */
  isHungUp(fd: number): boolean {
    return this.#hasEvent(fd, 0);
  }

  stateOfPipe(fd: number): PipeState {
    if (!this.#hasEvent(fd, POLLIN)) return 'empty';
    // The events that came are in the upper half.
    return (this.#pair[1] ?? 0) & (POLLIN << 16) ? 'readable' : 'ended';
  }

  isWritable(fd: number): boolean {
    return this.#hasEvent(fd, POLLOUT);
  }

  /** Waits on another thread, and reads nothing. A signal may end the wait early. */
  whenReadable(fd: number): Promise<unknown> {
    const request = Int32Array.of(fd, POLLIN);
    return new Promise((resolve) => this.libc.bind(POLL).async(request, 1, -1, () => resolve(request)));
  }

  /** The soft and the hard limit on open files. */
  fileLimits(): BigUint64Array {
    const limits = new BigUint64Array(2);
    this.libc.call('int getrlimit(int, void *)', RLIMIT_NOFILE, limits);
    return limits;
  }

  setFileLimits(limits: BigUint64Array): void {
    this.libc.call('int setrlimit(int, void *)', RLIMIT_NOFILE, limits);
  }

  giveTerminal(fd: number, group: number): void {
    this.libc.call('int tcsetpgrp(int, int)', fd, group);
  }

  /** The pid of the process that made a pair of sockets, or 0. */
  makerOfSocket(fd: number): number {
    const credentials = new Int32Array(3);
    const signature = 'int getsockopt(int, int, int, void *, void *)';
    this.libc.call(signature, fd, SOL_SOCKET, SO_PEERCRED, credentials, Int32Array.of(credentials.byteLength));
    return credentials[0] ?? 0;
  }

  /** A pipe for `killWhenClosed`. */
  killPipe(): Pipe {
    const pipe = this.pipe();
    for (const end of [pipe.read, pipe.write]) {
      this.#fcntl(end, F_SETSIG, SIGKILL);
      this.#fcntl(end, F_SETFL, O_ASYNC);
    }
    return pipe;
  }

  /** Has the kernel kill a process when either end closes, as both do however retryctl ends. A pid's next owner is safe. */
  killWhenClosed(killPipe: Pipe, pid: number): void {
    this.#fcntl(killPipe.read, F_SETOWN, pid);
    this.#fcntl(killPipe.write, F_SETOWN, pid);
  }

  /** Makes this process, not init, the parent of its descendants' orphans. */
  adoptOrphans(): void {
    this.libc.call(PRCTL, PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
  }

  /** Returns a function that lets the signal's present handler run one more time. After that it is fatal. */
  oneShotHandler(signal: number): () => void {
    const signature = 'int sigaction(int, void *, void *)';
    const action = new Int32Array(SIGACTION.length);
    this.libc.call(signature, signal, null, action);
    action[SIGACTION.flagsIndex] = (action[SIGACTION.flagsIndex] ?? 0) | SA_RESETHAND;
    return () => void this.libc.call(signature, signal, action, null);
  }
}
