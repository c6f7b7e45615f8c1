import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { signalBit, SIGNALS, signalsIn, statusOfSignal } from '../../common/signals.ts';
import { type Argv, type Child, type ChildExit, nameOf, type Program, DETECTOR_DELAY_MS } from '../child.ts';
import { nullDevice } from '../descriptors.ts';
import { inherited } from '../inherited.ts';

function exitOf(child: ChildProcess): Promise<ChildExit> {
  return new Promise((resolve) => {
    child.once('exit', (code, name) => {
      const signal = name && SIGNALS[name];
      // Node handles SIGCHLD for as long as it keeps coming. Commands started from there would starve timers and writes.
      setImmediate(resolve, { status: code ?? statusOfSignal(signal ?? 0), signal });
    });
  });
}

/** child_process resets every signal, so a shell ignores them again. It would hide why a command cannot start. */
function withIgnoredSignals(argv: Argv): Argv {
  const signals = signalsIn(inherited().ignoredSignals);
  const canStart = (): boolean => spawnSync('/bin/sh', ['-c', 'command -v -- "$0"', argv[0]]).status === 0;
  if (signals.length === 0 || !canStart()) return argv;
  return ['/bin/sh', '-c', `trap '' ${signals.join(' ')}; exec "$0" "$@"`, ...argv];
}

/** A shell that dies of a signal to the process group. If retryctl dies first, it kills the command. */
class GroupSignalDetector {
  readonly #shell: ChildProcess;
  readonly #exited: Promise<ChildExit>;

  constructor(commandPid: number) {
    const script = `ulimit -c 0; read -r line || kill -KILL ${commandPid}`;
    this.#shell = spawn('/bin/sh', ['-c', script], { stdio: ['pipe', 'ignore', 'ignore'] });
    this.#shell.stdin?.on('error', () => {});
    const failed = new Promise<ChildExit>((resolve) =>
      this.#shell.on('error', () => resolve({ status: 1, signal: null })),
    );
    this.#exited = Promise.race([exitOf(this.#shell), failed]);
  }

  /** Resolves to the signal that had killed it, if any. */
  async stop(): Promise<number | null> {
    this.#shell.stdin?.end('\n');
    this.#shell.kill('SIGCONT');
    return (await this.#exited).signal;
  }
}

/** A command started by child_process, for systems that lack koffi or Linux's calls. */
export class PortableChild implements Child {
  readonly exited: Promise<ChildExit>;
  readonly #child: ChildProcess;
  readonly #timer = setTimeout(() => (this.#detector ??= new GroupSignalDetector(this.pid)), DETECTOR_DELAY_MS);
  #detector: GroupSignalDetector | undefined;

  static async start({ argv, variables, descriptors }: Program): Promise<PortableChild> {
    const [file, ...args] = withIgnoredSignals(argv);
    const entries = [...inherited().environment(), ...variables].map((entry) => [
      nameOf(entry),
      entry.slice(entry.indexOf('=') + 1),
    ]);
    const length = Math.max(...descriptors.keys()) + 1;
    // retryctl's own stand in for standard streams that were closed, since Node cannot leave those out.
    const stdio = Array.from({ length }, (_, fd) => {
      if (descriptors.has(fd)) return descriptors.get(fd) ?? nullDevice();
      return fd > 2 ? 'ignore' : fd;
    });
    const child = spawn(file, args, { stdio, env: Object.fromEntries(entries) });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    return new PortableChild(child, child.pid);
  }

  private constructor(
    child: ChildProcess,
    readonly pid: number,
  ) {
    this.#child = child;
    this.exited = exitOf(child);
  }

  get isRunning(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async takeGroupSignals(): Promise<bigint> {
    const detector = this.#detector;
    this.#detector = new GroupSignalDetector(this.pid);
    const signal = await detector?.stop();
    return signal ? signalBit(signal) : 0n;
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#detector?.stop();
  }
}
