// A zone's offsets, from Date under the variable TZ. Intl.DateTimeFormat has the same data, but takes 15ms to set up.
import { BadValue } from '../common/problems.ts';

/** Node also takes these, which the tz database lacks: offsets, retired names, and Java's, where BST is Dhaka. */
const NOT_IN_DATABASE =
  /^([+\u2212-].*|SystemV\/.*|US\/Pacific-New|Canada\/East-Saskatchewan|(?![CEMW]ET|[EHM]ST|PRC|RO[CK]|UCT)[a-z]{3})$/i;

/** The name that TZ takes, by each spelling that has been met. */
let canonicalNames: Map<string, string> | undefined;

function resolveName(text: string): string | undefined {
  try {
    return NOT_IN_DATABASE.test(text)
      ? undefined
      : new Intl.DateTimeFormat('en-US', { timeZone: text }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** Throws BadValue. */
export function canonicalZoneName(text: string): string {
  canonicalNames ??= new Map(
    Intl.supportedValuesOf('timeZone')
      .filter((name) => name.includes('/'))
      .map((name) => [name, name]),
  );
  const name = canonicalNames.get(text) ?? resolveName(text);
  if (!name) throw new BadValue('not a time zone; use a name from the tz database, such as Europe/Berlin or UTC');
  canonicalNames.set(text, name);
  return name;
}

let zoneInUse: string | undefined;

/** A change of zone is slow, so the user's own comes back only once the present work is done. */
function useZone(name: string): void {
  if (zoneInUse === undefined) {
    const own = process.env.TZ;
    queueMicrotask(() => {
      zoneInUse = undefined;
      if (own === undefined) delete process.env.TZ;
      else process.env.TZ = own;
    });
  }
  process.env.TZ = zoneInUse = name;
}

/** In milliseconds. */
export function offsetIn(canonicalName: string, time: number): number {
  if (zoneInUse !== canonicalName) useZone(canonicalName);
  return 0 - Math.trunc(new Date(time).getTimezoneOffset()) * 60_000;
}
