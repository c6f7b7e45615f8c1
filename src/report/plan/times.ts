import { MILLISECOND } from '../../common/duration.ts';
import { Plan } from '../../plan/preview.ts';
import type { Retry } from '../../policy/timeline.ts';

export const isoTime = (time: number | null): string | null => (time === null ? null : new Date(time).toJSON());

/** When a retry starts, or undefined if the plan has no start time. */
export function clockTime({ request: { start } }: Plan, { at }: Retry): string | null | undefined {
  return start === undefined ? undefined : isoTime(start + Number(at / MILLISECOND));
}
