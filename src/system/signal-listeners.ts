import { createHook } from 'node:async_hooks';
import { SIGNALS } from '../common/signals.ts';
import { isLinux } from './linux/libc.ts';
import { linux } from './linux/system-calls.ts';
import { firstRealTimeSignal, LAST_SIGNAL } from './signal-names.ts';

export type SignalListener = (signal: number) => void;

/** libuv's handle behind `process.on`. */
interface SignalHandle {
  onsignal: SignalListener;
  start(signal: number): void;
  unref(): void;
}

export const STOP_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
/** With those above, every named signal that would end Node, which ignores SIGPIPE and SIGXFSZ. */
const OTHER_SIGNALS: readonly NodeJS.Signals[] = ['SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGVTALRM', 'SIGPROF', 'SIGXCPU'];
const LINUX_SIGNALS: readonly NodeJS.Signals[] = ['SIGIO', 'SIGPWR', 'SIGSTKFLT'];
/** A crash raises these too. It would repeat for ever if the handler stayed in place. */
const FAULT_SIGNALS: readonly NodeJS.Signals[] = ['SIGSEGV', 'SIGBUS', 'SIGILL', 'SIGFPE', 'SIGTRAP', 'SIGSYS'];

export function listen(name: NodeJS.Signals, listener: SignalListener): void {
  process.on(name, () => listener(SIGNALS[name]));
}

const isSignalHandle = (resource: object): resource is SignalHandle => 'start' in resource && 'unref' in resource;

/** `process.on` takes only named signals. Its handles take any number, so this watches it make one to get more. */
function listenToRealTime(listenToNamed: () => void, listener: SignalListener): void {
  let sample: object | undefined;
  const hook = createHook({ init: (_id, _type, _trigger, resource) => (sample ??= resource) }).enable();
  listenToNamed();
  hook.disable();
  if (!sample) return;
  for (let signal = firstRealTimeSignal(); signal <= LAST_SIGNAL; signal += 1) {
    const handle: object = Reflect.construct(sample.constructor, []);
    if (!isSignalHandle(handle)) return;
    handle.onsignal = listener;
    handle.start(signal);
    handle.unref();
  }
}

/** Catches every signal that would end retryctl, besides the stop signals. */
export function listenToOtherSignals(listener: SignalListener): void {
  for (const name of OTHER_SIGNALS) listen(name, listener);
  listen('SIGABRT', listener);
  if (isLinux) listenToRealTime(() => LINUX_SIGNALS.forEach((name) => listen(name, listener)), listener);
  const native = linux();
  if (!native) return;
  for (const name of FAULT_SIGNALS) {
    listen(name, listener);
    const arm = native.oneShotHandler(SIGNALS[name]);
    process.prependListener(name, arm);
    arm();
  }
}
