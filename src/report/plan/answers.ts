// The sentences that open the page. Each is undefined if its question was not asked.
import { formatDuration, formatRounded } from '../../common/duration.ts';
import { countOf, groupDigits, listWords } from '../../common/words.ts';
import type { Plan } from '../../plan/preview.ts';
import { explainEndless, explainStop } from '../../policy/explain.ts';
import { FIELD_NAMES, FIELDS } from '../../policy/fields.ts';
import { originOf } from '../../policy/policy.ts';
import { spell } from '../../policy/spelling.ts';
import { ownFlags } from './own-flags.ts';

const SKIPPED_TIMES_SHOWN = 3;

export function coverAnswer(plan: Plan): string | undefined {
  const { cover, resolved } = plan.request;
  if (!cover) return undefined;
  const outage = `an outage of ${formatDuration(cover.outage)}`;
  const soonest = resolved.policy.jitter === 'none' ? '' : ' at the soonest';
  const last =
    cover.lastRetry === null
      ? 'its retries never end'
      : `the last retry starts at ${formatRounded(cover.lastRetry)}${soonest}`;
  const solved = FIELDS.filter((field) => originOf(resolved.settings, field) === 'solved');
  if (solved.length === 0) return `This policy already outlasts ${outage}: ${last}.`;
  const flags = ownFlags(plan, false);
  const steps = solved.map(
    (field) =>
      flags.find((flag) => flag.field === field)?.text ?? `${FIELD_NAMES[field].flag}=${spell(resolved.policy, field)}`,
  );
  return `To outlast ${outage}, set ${listWords(steps, 'and')}: ${last}.`;
}

export function loadAnswer({ load }: Plan): string | undefined {
  if (!load) return undefined;
  const { clients, peak, slice, withFullJitter } = load;
  const event = `If ${countOf(clients, 'client')} ${clients === 1 ? 'fails' : 'fail at once'}`;
  if (peak === 0) return `${event}, the service gets no retries.`;
  const compared = withFullJitter ? `; with full jitter, up to ${groupDigits(withFullJitter.peak)}` : '';
  return `${event}, the service gets up to ${countOf(peak, 'retry', 'retries')} in ${formatRounded(slice)}${compared}.`;
}

/** Never 100% for what can fail. */
function percent(share: number, canFail: boolean): string {
  return canFail && share > 0.999_999 ? 'over 99.9999%' : `${Number((share * 100).toPrecision(6))}%`;
}

export function oddsAnswer({ odds }: Plan): string | undefined {
  if (!odds) return undefined;
  const { failureRate, success, meanAttempts, p99 } = odds;
  const chance = `If ${Number((failureRate * 100).toPrecision(12))}% of attempts fail, ${percent(success, failureRate > 0)} of runs succeed`;
  if (meanAttempts === null || p99 === null) return `${chance}, and none ends.`;
  const mean = Number(meanAttempts.toFixed(2));
  return `${chance}. A run takes ${mean} attempt${mean === 1 ? '' : 's'} on average, and 99% have ended by ${formatRounded(p99)}.`;
}

export function summary({ totals, isDrawn, needsRounding, timeline, request }: Plan): string {
  const { policy } = timeline;
  if (!totals) {
    return timeline.totals()
      ? `More than ${countOf(request.limit, 'retry', 'retries')} with this seed; a higher --limit draws the rest.`
      : `Never stops, because ${explainEndless(policy)}.`;
  }
  const isBound = policy.jitter !== 'none' && !isDrawn;
  const endedByTime = totals.stop === 'timeout' || (totals.stop === 'limits-reached' && policy.maxRetryDuration > 0n);
  const time = needsRounding ? formatRounded(totals.time) : formatDuration(totals.time);
  const over = totals.time === 0n ? '' : ` over ${isBound && !endedByTime ? 'at most ' : ''}${time}`;
  const sentence = `${countOf(totals.retries + 1n, 'attempt')}${over}; stops because ${explainStop(policy, totals.stop, totals.retries)}.`;
  if (!isBound || !endedByTime) return sentence;
  const limit = totals.stop === 'timeout' ? 'timeout' : 'duration';
  return `${sentence} That is with every wait at its longest; with jitter, more retries may fit the ${limit}.`;
}

export function hangAnswer({ worstCase, timeline: { policy } }: Plan): string | undefined {
  if (!worstCase) return undefined;
  const { totalTime, skippedRuns } = worstCase;
  const lasting = totalTime === null ? 'they never end' : `that is ${formatRounded(totalTime)} in all`;
  const lost =
    skippedRuns === undefined || skippedRuns === null
      ? ''
      : `, and skips ${skippedRuns === 0 ? 'no runs' : countOf(skippedRuns, 'run')}`;
  return `If every attempt hangs until its deadline of ${formatDuration(policy.attemptDeadline ?? 0n)}, ${lasting}${lost}.`;
}

export function scheduleAnswer({ overlap, totals, request: { schedule, wallClock, start } }: Plan): string | undefined {
  if (!overlap || !schedule) return undefined;
  const { skipped, nextRun } = overlap;
  const run = `the run at ${wallClock.format(overlap.start)} ${wallClock.zoneName}`;
  const subject = `On '${schedule.text}', ${run}${start === undefined && skipped ? ' is the worst of the next 100: it' : ''}`;
  if (skipped === null) return `${subject} leaves no room for another while it keeps failing.`;
  if (nextRun !== null && nextRun > schedule.next(overlap.start) && totals?.retries === 0n) {
    return `${subject} is still going at the next scheduled time, so that run is delayed until ${wallClock.format(nextRun)}.`;
  }
  if (skipped === 0 && start === undefined) return `On '${schedule.text}', it skips no runs.`;
  const times: string[] = [];
  for (let time = overlap.start; times.length < Math.min(skipped, SKIPPED_TIMES_SHOWN);) {
    time = schedule.next(time);
    times.push(wallClock.format(time));
  }
  const list = skipped === 0 ? '' : ` (${times.join(', ')}${skipped > times.length ? ', …' : ''})`;
  const next = nextRun === null ? '' : ` The next that happens is at ${wallClock.format(nextRun)}.`;
  return `${subject} skips ${skipped === 0 ? 'no runs' : countOf(skipped, 'run')}${list}.${next}`;
}
