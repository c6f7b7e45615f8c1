// Chooses which retries the table shows, so that any policy fits a screen.
import { formatDuration, shorter } from '../../common/duration.ts';
import { countOf, groupDigits } from '../../common/words.ts';
import type { Plan } from '../../plan/preview.ts';
import { spreadOf } from '../../policy/jitter.ts';
import type { Retry } from '../../policy/timeline.ts';
import { BEYOND_ALL_LIMITS } from '../../policy/waits/stretch.ts';

/** A retry, or a description of the ones left out. */
export type Row = Retry | string;

const ALWAYS_SHOWN = 12n;

/** Retries in a row whose waits follow one rule. */
interface Section {
  readonly first: bigint;
  readonly last: bigint;
  readonly shown: bigint;
}

function describeStretch({ timeline, isDrawn }: Plan, first: bigint, last: bigint): string {
  const { policy, waits } = timeline;
  const stretch = waits.stretchOf(first);
  if (stretch.firstRetry + stretch.count > last) {
    if (stretch.step > 0n) return `each wait ${formatDuration(stretch.step)} longer`;
    const bound = spreadOf(policy.jitter).longest > 0n ? 'about ' : 'up to ';
    return `each after ${isDrawn || policy.jitter !== 'none' ? bound : ''}${formatDuration(stretch.wait)}`;
  }
  if (policy.multiplier !== null) return `each wait ${policy.multiplier} times the one before`;
  return policy.delays ? 'as listed' : 'each wait doubling';
}

/** The waits that are each a stretch of their own come first, and make one section. */
function sectionsOf({ timeline }: Plan, retries: bigint): Section[] {
  const long = timeline.waits.stretchesTo(retries).filter(({ count, phase }) => count > 1n || phase === 'linear');
  const sections = [
    { first: 1n, last: long[0] ? long[0].firstRetry - 1n : retries, shown: 7n },
    ...long.map(({ firstRetry: first, count, phase }) => {
      return { first, last: first + count - 1n, shown: phase === 'capped' ? 2n : 3n };
    }),
  ];
  return sections.map((section) => ({ ...section, last: shorter(section.last, retries) }));
}

function collapse(plan: Plan, retries: bigint, retryAt: (retry: bigint) => Retry): Row[] {
  return sectionsOf(plan, retries).flatMap(({ first, last, shown }): Row[] => {
    const list = (count: bigint): Retry[] =>
      Array.from({ length: Number(count) }, (_, i) => retryAt(first + BigInt(i)));
    const length = last - first + 1n;
    if (retries <= ALWAYS_SHOWN || length <= shown + 1n) return list(length);
    const how = describeStretch(plan, first + shown - 1n, last - 1n);
    if (last === BEYOND_ALL_LIMITS) return [...list(shown - 1n), `and so on, ${how}`];
    return [...list(shown - 1n), `${groupDigits(length - shown)} more, ${how}`, retryAt(last)];
  });
}

/** With `listAll`, every retry up to the plan's limit. Otherwise the start and end of each phase. */
export function timelineRows(plan: Plan, listAll: boolean): Row[] {
  const { timeline, totals } = plan;
  if (!listAll && !plan.isDrawn) {
    return collapse(plan, totals?.retries ?? BEYOND_ALL_LIMITS, (retry) => timeline.retryAt(retry));
  }
  const listed = [...plan.retries()];
  const drawnAt = (retry: bigint): Retry => listed[Number(retry) - 1] ?? timeline.retryAt(retry);
  const rows = listAll ? listed : collapse(plan, BigInt(listed.length), drawnAt);
  if (!plan.isTruncated) return rows;
  return [...rows, totals ? countOf(totals.retries - BigInt(listed.length), 'more', 'more') : 'and so on'];
}
