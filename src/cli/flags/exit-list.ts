import { BadValue } from '../../common/problems.ts';
import { statusOfSignal } from '../../common/signals.ts';
import { parseList } from '../../common/values.ts';
import type { Exit } from '../../policy/exit-rules.ts';
import { signalNumber } from '../../system/signal-names.ts';

function parseExits(item: string): Exit[] {
  if (item === 'timeout') return [item];
  const signal = signalNumber(item);
  if (signal) return [statusOfSignal(signal)];
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(item) ?? [];
  const [first, last] = [Number(from), Number(to)];
  if (first >= 1 && first <= last && last <= 255) return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  throw new BadValue('not the exit status of a failure; use 1 to 255, a range such as 70-79, a SIGNAME, or timeout');
}

export function parseExitList(text: string): Exit[] {
  return parseList(text, parseExits).flat();
}
