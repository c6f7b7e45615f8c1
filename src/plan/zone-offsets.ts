import { BadValue } from '../common/problems.ts';

/** Node also takes these, which the tz database lacks: offsets, retired names, and Java's, where BST is Dhaka. */
const NOT_IN_DATABASE =
  /^([+\u2212-].*|SystemV\/.*|US\/Pacific-New|Canada\/East-Saskatchewan|(?![CEMW]ET|[EHM]ST|PRC|RO[CK]|UCT)[a-z]{3})$/i;

/** Making one takes far longer than using it. */
const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(zone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset', weekday: 'narrow' });
  } catch {
    return undefined;
  }
}

/** Returns a function that writes a time with its offset, as in `M, GMT+01:00`. Throws BadValue. */
export function offsetWriter(zone: string): (time: number) => string {
  const format = formats.get(zone) ?? (NOT_IN_DATABASE.test(zone) ? undefined : formatFor(zone));
  if (!format) throw new BadValue('not a time zone; use a name from the tz database, such as Europe/Berlin or UTC');
  formats.set(zone, format);
  return (time) => format.format(time);
}
