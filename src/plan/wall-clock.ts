import { BadValue } from '../common/problems.ts';
import { offsetWriter } from './zone-offsets.ts';

const DAY_MS = 86_400_000;
/** Longer than any jump of the clocks. */
const STEP_MS = DAY_MS / 8;
const LAST_FOUR_DIGIT_YEAR = Date.UTC(9999, 11, 31);
const TIME = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Null stands for UTC, which needs no time zone data and so starts faster. */
export type TimeZone = string | null;

export function parseTimeZone(text: string): TimeZone {
  if (/^(etc\/)?(utc|gmt)$/i.test(text)) return null;
  offsetWriter(text);
  return text;
}

/** `+01:00`, `-0330` or `+02` in milliseconds; 0 for `Z`. */
function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(text) ?? [];
  return (sign === '-' ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
}

/** Reads and writes the time of day in one zone. Times are milliseconds since the epoch. */
export class WallClock {
  readonly #writeOffset: ((time: number) => string) | undefined;
  readonly #offsetsByStep = new Map<number, number>();
  readonly zoneName: string;

  constructor(zone: TimeZone) {
    this.zoneName = zone ?? 'UTC';
    if (zone) this.#writeOffset = offsetWriter(zone);
  }

  offsetAt(time: number): number {
    return this.#writeOffset ? parseOffset(this.#writeOffset(time)) : 0;
  }

  #offsetAtStep(step: number): number {
    const offset = this.#offsetsByStep.get(step) ?? this.offsetAt(step * STEP_MS);
    this.#offsetsByStep.set(step, offset);
    return offset;
  }

  /** The offset, unless the clocks change within a few hours. It seldom has to ask ICU. */
  steadyOffsetAt(time: number): number | undefined {
    const step = Math.floor(time / STEP_MS);
    const before = this.#offsetAtStep(step - 1);
    return before === this.#offsetAtStep(step + 2) ? before : undefined;
  }

  /** `2027-01-04 09:00:00`. */
  format(time: number): string {
    if (time > LAST_FOUR_DIGIT_YEAR) return 'after 9999';
    return new Date(time + this.offsetAt(time)).toISOString().slice(0, 19).replace('T', ' ');
  }

  /** The times at which the clocks show `wall`, which is written as if in UTC. When they change, none or two. */
  timesShowing(wall: number): number[] {
    const readings = [wall - DAY_MS, wall + DAY_MS].map((nearby) => wall - this.offsetAt(nearby));
    return [...new Set(readings.filter((reading) => reading + this.offsetAt(reading) === wall))];
  }

  /** RFC 3339, or `now`. A time without an offset is read in this zone. */
  parse(text: string, now: number): number {
    if (text === 'now') return now;
    const [, date = '', minutes = '00:00', seconds = '', offset] = TIME.exec(text.trim()) ?? [];
    const wall = Date.parse(`${date}T${minutes}${seconds}Z`);
    // Date.parse rolls 30 February over into March.
    if (Number.isNaN(wall) || !new Date(wall).toISOString().startsWith(date)) {
      throw new BadValue("not a time; use now, or one such as 2027-01-04T09:00:00Z or '2027-01-04 09:00'");
    }
    if (offset) return wall - parseOffset(offset);
    const [time, ...others] = this.timesShowing(wall);
    if (time !== undefined && others.length === 0) return time;
    const fault = time === undefined ? 'is skipped' : 'comes twice';
    throw new BadValue(`that time ${fault} when the clocks change in ${this.zoneName}; add an offset such as +01:00`);
  }
}

const clocks = new Map<string, WallClock>();

/** One for each zone, as a clock remembers its offsets. */
export function clockIn(zone: string): WallClock {
  const clock = clocks.get(zone) ?? new WallClock(zone);
  clocks.set(zone, clock);
  return clock;
}
