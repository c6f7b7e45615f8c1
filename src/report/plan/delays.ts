import { formatSeconds } from '../../common/duration.ts';
import { Plan } from '../../plan/preview.ts';

export function* planAsDelays(plan: Plan): Generator<string> {
  for (const { wait } of plan.retries()) yield `${formatSeconds(wait)}\n`;
}
