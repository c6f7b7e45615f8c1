import { signalBit, SIGNALS, signalsIn, statusOfSignal } from '../common/signals.ts';
import { whenStalled } from './async-output.ts';
import { exit } from './exit.ts';
import { inherited } from './inherited.ts';
import { platform } from './platform.ts';
import { listen, type SignalListener } from './signal-listeners.ts';
import { signalName } from './signal-names.ts';

const STOP_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
/** With those above, every named signal that would end Node, which ignores SIGPIPE and SIGXFSZ. */
const OTHER_SIGNALS: readonly NodeJS.Signals[] = [
  'SIGUSR1',
  'SIGUSR2',
  'SIGALRM',
  'SIGVTALRM',
  'SIGPROF',
  'SIGXCPU',
  'SIGABRT',
];

/** What a signal does that would end retryctl and is none of the four that stop a job. */
export type OtherSignals = 'fatal' | 'stop' | 'pass-on';

export const isStopSignal = (signal: number): boolean => STOP_SIGNALS.some((name) => SIGNALS[name] === signal);

/** Turns the signals that end a job into an orderly stop, and tells whoever runs a command of every signal. */
export class Interrupts {
  readonly #controller = new AbortController();
  readonly #subscribers = new Set<SignalListener>();
  #received: number | undefined;
  #delivering = false;

  constructor(readonly others: OtherSignals) {
    const receive: SignalListener = (signal) => this.#receive(signal);
    for (const name of STOP_SIGNALS) listen(name, receive);
    if (others !== 'fatal') {
      for (const name of OTHER_SIGNALS) listen(name, receive);
      platform().listenToRareSignals(receive);
    }
    // A command inherits an ignored signal only if it is really ignored here.
    for (const signal of signalsIn(inherited().ignoredSignals)) platform().ignoreSignal(signal);
  }

  /** Aborts on the first signal that stops the job. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Returns a function that ends the subscription. */
  subscribe(subscriber: SignalListener): () => void {
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  #receive(signal: number): void {
    if (inherited().ignoredSignals & signalBit(signal)) return;
    const stops = isStopSignal(signal) || this.others === 'stop';
    const passedOn = stops && !isStopSignal(signal) ? SIGNALS.SIGTERM : signal;
    for (const subscriber of this.#subscribers) subscriber(passedOn);
    if (!stops) return;
    this.#received ??= signal;
    if (this.#delivering) this.dieIfInterrupted();
    this.#controller.abort('interrupt');
  }

  /** Stops the job as SIGTERM would, except that retryctl will not die of it. */
  endCommands(): void {
    if (this.signal.aborted) return;
    for (const subscriber of this.#subscribers) subscriber(SIGNALS.SIGTERM);
    this.#controller.abort('interrupt');
  }

  /** Runs the writing of a result. Nothing else is left to wind down, so a signal now ends retryctl at once. */
  async whileDelivering(deliver: () => Promise<void>): Promise<void> {
    const stopWatching = this.#received ? whenStalled(() => this.dieIfInterrupted()) : undefined;
    this.#delivering = true;
    try {
      await deliver();
    } finally {
      this.#delivering = false;
      stopWatching?.();
    }
  }

  /** Dies of the signal itself: a shell stops its loop for that, but not for exit status 130. */
  dieIfInterrupted(): void {
    if (!this.#received) return;
    // Our own core would overwrite the command's.
    if (this.#received === SIGNALS.SIGQUIT) platform().disableCoreDump();
    process.removeAllListeners(signalName(this.#received));
    process.kill(process.pid, this.#received);
    // Process 1, as in a container, cannot be killed that way.
    exit(statusOfSignal(this.#received));
  }
}
