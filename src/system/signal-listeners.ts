import { createHook } from 'node:async_hooks';
import { SIGNALS } from '../common/signals.ts';
import { firstRealTimeSignal, LAST_SIGNAL } from './signal-names.ts';

export type SignalListener = (signal: number) => void;

/** libuv's handle behind `process.on`. */
interface SignalHandle {
  onsignal: SignalListener;
  start(signal: number): void;
  unref(): void;
}

const LINUX_SIGNALS: readonly NodeJS.Signals[] = ['SIGIO', 'SIGPWR', 'SIGSTKFLT'];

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

export function listenToLinuxSignals(listener: SignalListener): void {
  listenToRealTime(() => LINUX_SIGNALS.forEach((name) => listen(name, listener)), listener);
}
