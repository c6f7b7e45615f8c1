import { type Flag, under } from './flag.ts';
import { JOB_FLAGS } from './job-flags.ts';
import { POLICY_FLAGS } from './policy-flags.ts';
import { CONNECTION_FLAGS, LOCATION_FLAG, REQUEST_RETRY_FLAGS, USER_FLAG } from './request-flags.ts';
import { SUCCESS_FLAGS } from './success-flags.ts';

const withHelp = <T>(flag: Flag<T>, help: string): Flag<T> => ({ ...flag, help });

export const WAIT_FLAGS = {
  // The defaults and limits that the other subcommands' help gives are not poll's.
  ...under('How long to wait (the defaults are those of the poll profile)', {
    ...POLICY_FLAGS,
    maxRetryAttempts: withHelp(POLICY_FLAGS.maxRetryAttempts, 'retries after the first attempt'),
    maxRetryDuration: withHelp(
      POLICY_FLAGS.maxRetryDuration,
      'keep retrying for this long (1m, if no other limit is set)',
    ),
    minBackoff: withHelp(POLICY_FLAGS.minBackoff, 'the first wait (100ms)'),
    maxBackoff: withHelp(POLICY_FLAGS.maxBackoff, 'the longest wait (10 times the first)'),
    maxDoublings: withHelp(POLICY_FLAGS.maxDoublings, 'how often the wait doubles before it grows linearly'),
    tries: withHelp(POLICY_FLAGS.tries, 'attempts for each target, or unlimited'),
    attemptDeadline: withHelp(POLICY_FLAGS.attemptDeadline, 'end an attempt after this long, as a failure (5s)'),
  }),
  ...under('What counts as ready, for http(s):// targets', SUCCESS_FLAGS),
  ...REQUEST_RETRY_FLAGS,
  ...under('For URLs', { user: USER_FLAG, location: LOCATION_FLAG, ...CONNECTION_FLAGS }),
  quiet: JOB_FLAGS.quiet,
  label: JOB_FLAGS.label,
  events: JOB_FLAGS.events,
};
