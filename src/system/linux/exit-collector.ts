// Collects the exit status of every child that posix_spawn has started, and of every orphan that retryctl has adopted.
import { statusOfSignal } from '../../common/signals.ts';
import type { ChildExit } from '../child.ts';
import { SuspendFollower } from './suspend-follower.ts';
import type { SystemCalls } from './system-calls.ts';

const WNOHANG_WUNTRACED = 1 | 2;
const STOPPED = 0x7f;
const ANY_CHILD = -1;
/** Node does not stay up for a signal listener, so a timer keeps it waiting. */
const KEEP_ALIVE_MS = 2 ** 30;

function exitOf(waitStatus: number): ChildExit {
  const signal = waitStatus & 0x7f;
  return signal === 0 ? { status: (waitStatus >> 8) & 0xff, signal: null } : { status: statusOfSignal(signal), signal };
}

export class ExitCollector {
  readonly #calls: SystemCalls;
  readonly #suspendFollower: SuspendFollower;
  readonly #watched = new Map<number, (exit: ChildExit) => void>();
  readonly #status = new Int32Array(1);
  readonly #keepAlive = setInterval(() => {}, KEEP_ALIVE_MS).unref();

  constructor(calls: SystemCalls) {
    this.#calls = calls;
    this.#suspendFollower = new SuspendFollower(calls);
    // That keeps orphans findable even when they have wiped their environment, as daemons do.
    calls.adoptOrphans();
    process.on('SIGCHLD', () => this.collect());
  }

  isWatching(pid: number): boolean {
    return this.#watched.has(pid);
  }

  watch(pid: number): Promise<ChildExit> {
    this.#keepAlive.ref();
    return new Promise((resolve) => this.#watched.set(pid, resolve));
  }

  collect(): void {
    const status = this.#status;
    for (;;) {
      const pid = this.#calls.libc.call('int waitpid(int, void *, int)', ANY_CHILD, status, WNOHANG_WUNTRACED);
      if (pid <= 0) break;
      const [waitStatus = 0] = status;
      if ((waitStatus & 0xff) === STOPPED) {
        if (this.isWatching(pid)) this.#suspendFollower.followStop(pid);
      } else {
        this.#watched.get(pid)?.(exitOf(waitStatus));
        this.#watched.delete(pid);
      }
    }
    if (this.#watched.size === 0) this.#keepAlive.unref();
  }
}
