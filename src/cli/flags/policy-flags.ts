// The flags that make a retry policy. A setting's limits depend on the profile, so it is parsed along with that.
import { parseInteger } from '../../common/values.ts';
import { CONDITIONS, HTTP_CONDITIONS } from '../../policy/conditions.ts';
import { JITTERS } from '../../policy/jitter.ts';
import { PROFILE_NAMES } from '../../policy/profiles.ts';
import { choice, optional, text, under, unparsed, unparsedList } from './flag.ts';

export const POLICY_FLAGS = {
  ...under("Retry policy, as in gcloud (the defaults are Cloud Scheduler's)", {
    maxRetryAttempts: unparsed({
      value: 'n',
      help: 'retries after the first attempt (0; at most 5)',
      brief: 'gcloud: retries after the first attempt',
    }),
    maxRetryDuration: unparsed({
      value: 'time',
      help: 'keep retrying for this long; with a count, until both are used up (not set)',
      brief: 'gcloud: keep retrying for this long',
    }),
    minBackoff: unparsed({ value: 'time', help: 'the first wait (5s)', brief: 'gcloud: the first wait' }),
    maxBackoff: unparsed({ value: 'time', help: 'the longest wait (1h)', brief: 'gcloud: the longest wait' }),
    maxDoublings: unparsed({
      value: 'n',
      help: 'how often the wait doubles before it grows linearly (5)',
      brief: 'gcloud: how often the wait doubles',
    }),
  }),
  ...under('Everyday retries (these select the local profile, which has no caps)', {
    tries: unparsed({ value: 'n', help: 'attempts in all, or unlimited (4)', brief: 'attempts in all, or unlimited' }),
    delay: unparsed({
      value: 'time',
      help: 'the same wait every time, or a list such as 1s,5s,1m',
      brief: 'the same wait every time, or a list: 1s,5s,1m',
    }),
    multiplier: unparsed({ value: 'x', help: 'each wait is this many times the one before, such as 1.5' }),
  }),
  ...under('More of the policy', {
    profile: choice(PROFILE_NAMES, {
      value: 'name',
      help: 'whose defaults and limits apply: scheduler, gateway, tasks, local or poll',
    }),
    maxAttempts: unparsed({ value: 'n', help: "Cloud Tasks' count, which includes the first attempt" }),
    linearStep: unparsed({ value: 'time', help: 'what the wait grows by after the doublings' }),
    jitter: unparsed({
      value: 'kind',
      help: 'randomize each wait: none, full, equal, or a share such as 20%',
      choices: JITTERS,
    }),
    seed: optional({ value: 'n', help: 'make the jitter repeatable', parse: parseInteger }),
    attemptDeadline: unparsed({ value: 'time', help: 'end an attempt after this long, as a failure' }),
    timeout: unparsed({
      value: 'time',
      help: 'end everything after this long',
      brief: 'end everything after this long',
    }),
    from: text({
      value: 'file',
      help: 'take the policy from a config file, or - for stdin; flags override it',
      once: true,
    }),
    name: text({ value: 'name', help: 'which policy, if the file has several', once: true, needs: ['from'] }),
  }),
};

/** For requests. `run` has a `--retry-on` of its own. */
export const CONDITION_FLAGS = {
  retryOn: unparsedList({
    value: 'conditions',
    help: `${HTTP_CONDITIONS.join(', ')}, a status such as 429, or a gRPC status such as unavailable`,
    choices: CONDITIONS,
  }),
  retryStatusCodes: unparsedList({ value: 'list', help: 'the statuses for retriable-status-codes' }),
};

export const TIME_ZONE_FLAG = unparsed({ value: 'zone', help: 'such as Europe/Berlin (UTC)' });
