/** `tick` is called every TICK_MS, until it returns false or `stopTicking` is called. */
export interface Ticking {
  tick(): boolean;
}

export const TICK_MS = 2;

const ticking = new Set<Ticking>();
let timer: NodeJS.Timeout | undefined;

function tickAll(): void {
  for (const each of ticking) if (!each.tick()) ticking.delete(each);
  if (ticking.size > 0) timer?.refresh();
  else timer = undefined;
}

/** One timer serves all commands and pipes in their first milliseconds. One each would be a tenth of a quick command's cost. */
export function startTicking(each: Ticking): void {
  ticking.add(each);
  timer ??= setTimeout(tickAll, TICK_MS);
}

export function stopTicking(each: Ticking): void {
  ticking.delete(each);
}
