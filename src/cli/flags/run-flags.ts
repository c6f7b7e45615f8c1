import { parsePositiveDuration } from '../../common/duration.ts';
import { parsePattern } from '../../policy/exit-rules.ts';
import { parseSignal } from '../../system/signal-names.ts';
import { EACH_FLAGS } from './each-flags.ts';
import { parseExitList } from './exit-list.ts';
import { choice, optional, repeated, text, toggle, under, unparsed, withDefault } from './flag.ts';
import { JOB_FLAGS } from './job-flags.ts';
import { POLICY_FLAGS } from './policy-flags.ts';
import { OUTPUT_FLAGS, untilStatusFlag } from './success-flags.ts';

export const RUN_FLAGS = {
  ...POLICY_FLAGS,
  untilStatus: untilStatusFlag(0, 255, 'these exit statuses succeed, such as 0,2 or 1-255 (0)'),
  ...OUTPUT_FLAGS,
  ...under('What is retried (every failure, by default)', {
    retryOn: repeated({
      value: 'statuses',
      help: 'only these exit statuses, such as 2,70-79,timeout',
      brief: 'retry only these exit statuses, such as 2,70-79',
      parse: parseExitList,
    }),
    retryOnOutput: repeated({
      value: 'regex',
      help: 'only failures with a line of output that matches',
      parse: parsePattern,
    }),
    stopOn: repeated({ value: 'statuses', help: 'never these exit statuses', parse: parseExitList }),
  }),
  ...under('The command', {
    shell: text({
      value: 'script',
      help: 'run this script in bash, with -e and pipefail, instead of a COMMAND',
      once: true,
      takesBytes: true,
      replaces: ['operands'],
    }),
    idleTimeout: optional({
      value: 'time',
      help: 'end an attempt that has written nothing for this long',
      parse: parsePositiveDuration,
    }),
    signal: withDefault('TERM', { value: 'name', help: 'what a deadline sends first', parse: parseSignal }),
    noStdin: toggle({ short: '-n', help: 'give it no stdin' }),
    stdout: choice(['live', 'hold'] as const, {
      value: 'mode',
      help: "live, or hold: pass on only the last attempt's (live on a terminal, in a CI log or with 2>&1)",
    }),
    failedStdout: unparsed({
      value: 'file',
      help: "hold stdout, and append retried attempts' to this file",
      once: true,
      excludes: ['stdout=live'],
    }),
  }),
  ...EACH_FLAGS,
  ...JOB_FLAGS,
};
