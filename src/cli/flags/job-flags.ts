// The flags that `run`, `http` and `grpc` share.
import { parseDuration } from '../../common/duration.ts';
import { parseSize } from '../../common/sizes.ts';
import { optional, text, toggle, under, unparsed, withDefault } from './flag.ts';
import { TIME_ZONE_FLAG } from './policy-flags.ts';

export const JOB_FLAGS = under('Running', {
  quiet: toggle({ short: '-q', help: 'print nothing but errors' }),
  label: text({ value: 'text', help: 'name the job in every message and event' }),
  events: unparsed({ value: 'file', help: 'append a JSON line for each attempt', once: true }),
  beforeRetry: text({
    value: 'script',
    help: 'run this in bash between attempts; if it fails, the retries end',
    once: true,
  }),
  schedule: unparsed({ value: 'cron', help: 'stay running, and start the job at each of these times', once: true }),
  timeZone: { ...TIME_ZONE_FLAG, needs: ['schedule'] },
  maxBuffer: withDefault('1GiB', { value: 'size', help: 'the most to hold of stdin or of stdout', parse: parseSize }),
  killAfter: optional({
    value: 'time',
    help: 'how long a signalled process has before SIGKILL (5s after a deadline, else for ever)',
    parse: parseDuration,
  }),
});
