import { systemClock } from '../../common/clock.ts';
import { SECOND } from '../../common/duration.ts';
import { retryTogether } from '../../engine/together.ts';
import { randomSeed, seededDraw } from '../../policy/jitter.ts';
import type { Resolved } from '../../policy/policy.ts';
import { labelMessages } from '../../report/messages.ts';
import { EventLog } from '../../report/run/events.ts';
import { sayWhatNeverCame, TargetState } from '../../report/run/waiting.ts';
import type { UrlTargets, WaitArguments, WaitTarget } from '../../runner/url-targets.ts';
import { Interrupts } from '../../system/interrupts.ts';
import { parseWaitAddress, TARGET_FORMS, type WaitAddress } from '../../targets/wait/address.ts';
import { lookForFile } from '../../targets/wait/file.ts';
import { tryToConnect } from '../../targets/wait/socket.ts';
import { allowLookupsAtOnce } from '../../transport/lookup.ts';
import { openLogFile } from '../options/log-file.ts';
import { readPolicy } from '../options/read-policy.ts';

const ATTEMPT_DEADLINE = 5n * SECOND;
const EXIT_NEVER_CAME = 1;
const RULE_FLAGS = ['untilStatus', 'untilOutput', 'untilJson', 'failOnOutput', 'stopOnOutput', 'stopOnJson'] as const;

function readAddresses(args: WaitArguments): WaitAddress[] {
  const { operands, problems } = args;
  if (operands.length === 0) args.complainOfOperands(`there is nothing to wait for; give ${TARGET_FORMS}`);
  if (args.hasUnknownFlag) return [];
  // Other tools run what follows `--`.
  const afterDashes = process.argv.includes('--') ? process.argv.length - 1 - process.argv.indexOf('--') : 0;
  const first = afterDashes > 0 ? operands.at(-afterDashes) : undefined;
  if (first?.includes(':') === false) {
    problems.add('wait runs no command; write retryctl wait TARGET && COMMAND, or retryctl -- COMMAND to retry one');
    return [];
  }
  return [...new Set(operands)].flatMap((text) => problems.guard(() => parseWaitAddress(text)) ?? []);
}

/** Without a response to judge, a rule would seem to have been met. A flags file may hold one for other commands. */
function refuseUnusedRules(args: WaitArguments, addresses: readonly WaitAddress[]): void {
  if (args.problems.found.length > 0 || addresses.some(({ kind }) => kind === 'http')) return;
  const rule = args.usesOf(...RULE_FLAGS).find(({ place }) => !place);
  if (rule) args.problems.add(`${rule.label} has no effect without an http(s):// target; add one, or drop it`);
}

/** Returns a maker of targets. The code and the flags for requests are left alone until a URL needs them. */
function targetMaker(args: WaitArguments, resolved: Resolved): (address: WaitAddress) => Promise<WaitTarget> {
  let urls: UrlTargets | undefined;
  return async (address) => {
    if (address.kind === 'file') return { attempt: (_number, abort) => lookForFile(address.path, abort) };
    if (address.kind === 'socket') {
      return { attempt: (_number, abort) => tryToConnect(address, resolved.policy, abort) };
    }
    urls ??= await (await import('../../runner/url-targets.ts')).readUrlTargets(args, resolved);
    return address.kind === 'http' ? urls.http(address) : urls.grpc(address);
  };
}

export async function main(args: WaitArguments): Promise<number> {
  const { flags, problems } = args;
  labelMessages(flags.label);
  allowLookupsAtOnce(args.operands.length);
  const chosen = await readPolicy(args, { conditions: flags, defaultProfile: 'poll' });
  const policy = { ...chosen.policy, attemptDeadline: chosen.policy.attemptDeadline ?? ATTEMPT_DEADLINE };
  const makeTarget = targetMaker(args, { ...chosen, policy });
  const watched: { target: WaitTarget; state: TargetState }[] = [];
  const addresses = readAddresses(args);
  refuseUnusedRules(args, addresses);
  for (const address of addresses) {
    watched.push({ target: await makeTarget(address), state: new TargetState(address.name, policy, flags.quiet) });
  }
  const eventsFile = openLogFile(flags.events, problems);
  problems.throwIfAny();

  const runs = watched.map(({ target, state }) => {
    const events =
      eventsFile === undefined
        ? undefined
        : new EventLog(eventsFile, systemClock, { label: flags.label, target: state.name });
    const draw = seededDraw(chosen.seed ?? randomSeed());
    return { target, policy, draw, clock: systemClock, events, observers: events ? [state, events] : [state] };
  });
  const interrupts = new Interrupts('fatal');
  try {
    await retryTogether(runs, interrupts.signal);
    const missing = watched.filter(({ state }) => !state.isReady);
    for (const { target, state } of missing) if (state.whyGivenUp !== undefined) await target.deliver?.();
    if (missing.length > 0) sayWhatNeverCame(missing.map(({ state }) => state));
    for (const { events } of runs) events?.throwIfFailed();
    return missing.length > 0 ? EXIT_NEVER_CAME : 0;
  } finally {
    interrupts.dieIfInterrupted();
  }
}
