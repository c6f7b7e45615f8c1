import { formatSeconds } from '../../common/duration.ts';
import { Plan } from '../../plan/preview.ts';
import { clockTime } from './times.ts';

export function* planAsCsv(plan: Plan): Generator<string> {
  const hasTimes = plan.request.start !== undefined;
  yield `retry,wait,at,phase${hasTimes ? ',time' : ''}\n`;
  for (const row of plan.retries()) {
    const time = hasTimes ? `,${clockTime(plan, row) ?? ''}` : '';
    yield `${row.retry},${formatSeconds(row.wait)},${formatSeconds(row.at)},${row.phase}${time}\n`;
  }
}
