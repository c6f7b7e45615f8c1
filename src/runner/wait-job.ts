import { systemClock } from '../common/clock.ts';
import { SIGNALS } from '../common/signals.ts';
import { retryTogether } from '../engine/together.ts';
import { randomSeed, seededDraw } from '../policy/jitter.ts';
import type { Messages } from '../report/messages.ts';
import { EventLog } from '../report/run/events.ts';
import { Status } from '../report/run/status-lines.ts';
import { sayWhatNeverCame, TargetState } from '../report/run/waiting.ts';
import { Interrupts } from '../system/interrupts.ts';
import type { WaitAddress } from '../targets/wait/address.ts';
import { lookForFile } from '../targets/wait/file.ts';
import { tryToConnect } from '../targets/wait/socket.ts';
import { type BearerToken, bearerToken } from './bearer-token.ts';
import type { BasicJob } from './job.ts';
import type { UrlSettings, WaitTarget } from './url-targets.ts';

export interface WaitJob extends BasicJob, UrlSettings {
  readonly addresses: readonly WaitAddress[];
}

async function targetAt(address: WaitAddress, job: WaitJob, status: Status, token: BearerToken): Promise<WaitTarget> {
  if (address.kind === 'file') return { attempt: (_number, abort) => lookForFile(address.path, abort) };
  if (address.kind === 'socket') return { attempt: (_number, abort) => tryToConnect(address, job.policy, abort) };
  const { urlTarget } = await import('./url-targets.ts');
  return token.guard(await urlTarget(address, job, status, token.headers));
}

/** Waits for all the targets at once, and resolves to whether all came. */
export async function runWait(job: WaitJob, messages: Messages): Promise<boolean> {
  const { policy, eventsFile } = job;
  const interrupts = new Interrupts('fatal');
  const notifier = new Status(job, messages, job.quiet);
  const supervision = { interrupts, deadlineSignal: SIGNALS.SIGTERM, killAfter: undefined, notifier };
  const token = bearerToken(job.tokenCommand, supervision, 1);
  const runs = await Promise.all(
    job.addresses.map(async (address) => {
      const state = new TargetState(address.name, policy, messages, job.quiet);
      const names = { label: messages.label, target: address.name };
      const events = eventsFile === undefined ? undefined : new EventLog(eventsFile, systemClock, names);
      const draw = seededDraw(job.seed ?? randomSeed());
      const target = await targetAt(address, job, notifier, token);
      return { target, policy, draw, clock: systemClock, state, events, observers: events ? [state, events] : [state] };
    }),
  );
  try {
    await retryTogether(runs, interrupts.signal);
    const missing = runs.filter(({ state }) => !state.isReady);
    for (const { target, state } of missing) if (state.whyGivenUp !== undefined) await target.deliver?.();
    if (missing.length > 0) sayWhatNeverCame(missing, messages);
    for (const { events } of runs) events?.throwIfFailed();
    return missing.length === 0;
  } finally {
    interrupts.dieIfInterrupted();
  }
}
