import { parseDuration, parsePositiveDuration } from '../../common/duration.ts';
import { BadValue } from '../../common/problems.ts';
import { parseChoice, parseCount, parseOneTo } from '../../common/values.ts';
import { parseOutcomes } from '../../policy/conditions.ts';
import { PLAN_FORMATS } from '../../report/formats.ts';
import { optional, under, unparsed, withDefault } from './flag.ts';
import { CONDITION_FLAGS, POLICY_FLAGS, TIME_ZONE_FLAG } from './policy-flags.ts';
import { UNTIL_FLAGS, untilStatusFlag } from './success-flags.ts';

const MOST_CLIENTS = 1e9;

function parseClients(text: string): number {
  return parseOneTo(MOST_CLIENTS, /^\d{1,3}(,\d{3})+$/.test(text) ? text.replaceAll(',', '') : text);
}

function parseFailureRate(text: string): number {
  const rate = /^(\d+\.?\d*|\.\d+)%?$/.test(text) ? Number(text.replace('%', 'e-2')) : Infinity;
  if (rate > 1) throw new BadValue('not a share; use 0 to 1, such as 0.2, or a percentage, such as 20%');
  return rate;
}

export const PLAN_FLAGS = {
  ...POLICY_FLAGS,
  // They select the profile, as they do in a run.
  untilStatus: { ...untilStatusFlag(0, 599, 'these statuses succeed, in --outcomes'), brief: undefined },
  untilOutput: { ...UNTIL_FLAGS.untilOutput, brief: undefined },
  untilJson: { ...UNTIL_FLAGS.untilJson, brief: undefined },
  ...under('Questions', {
    cover: optional({
      value: 'time',
      help: 'find the settings that outlast an outage of this length; flags that are given stay fixed',
      brief: 'find the flags that outlast an outage this long',
      parse: parsePositiveDuration,
    }),
    clients: optional({
      value: 'n',
      help: 'chart the load when this many clients fail at once',
      brief: 'chart the load if this many clients fail at once',
      parse: parseClients,
    }),
    failureRate: optional({
      value: 'share',
      help: 'give the odds if this share of attempts fail, such as 20%',
      brief: 'the odds, if this share of attempts fail',
      parse: parseFailureRate,
    }),
  }),
  ...under('What to assume', {
    attemptDuration: optional({ value: 'time', help: 'how long each attempt takes (0s)', parse: parseDuration }),
    outcomes: optional({
      value: 'list',
      help: 'what each attempt returns, such as 503,reset,200; the last repeats',
      parse: parseOutcomes,
      excludes: ['cover', 'clients', 'failureRate'],
    }),
    ...CONDITION_FLAGS,
    start: unparsed({ value: 'time', help: 'when the first attempt starts: now, or such as 2027-01-04T09:00:00Z' }),
    schedule: unparsed({
      value: 'cron',
      help: 'show the scheduled runs that retries would skip',
      once: true,
    }),
    timeZone: TIME_ZONE_FLAG,
  }),
  ...under('Output', {
    format: withDefault('table', {
      value: 'format',
      help: 'table, json, csv, delays (one wait a line), or the policy as flags or terraform',
      brief: 'json, csv, delays, flags or terraform',
      choices: PLAN_FORMATS,
      parse: parseChoice(PLAN_FORMATS),
    }),
    limit: optional({ value: 'n', help: 'how many retries to list (json: 1000)', parse: parseCount }),
  }),
};
