import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDuration } from '../src/common/duration.ts';
import { BadValue } from '../src/common/problems.ts';
import { parseSize } from '../src/common/sizes.ts';
import { parseInteger, splitGcloudMap } from '../src/common/values.ts';
import { Unreadable } from '../src/config/formats/unreadable-error.ts';
import { Schedule } from '../src/plan/schedule.ts';
import { WallClock } from '../src/plan/wall-clock.ts';
import { parseConditions, parseOutcomes, parseStatusCodes } from '../src/policy/conditions.ts';
import { parseExitList } from '../src/cli/flags/exit-list.ts';
import { parsePattern } from '../src/policy/exit-rules.ts';
import { RequestJson } from '../src/targets/grpc/request-json.ts';
import { parseMethodName } from '../src/targets/grpc/schema.ts';
import { parseHeader, parseMethod } from '../src/transport/headers.ts';
import { parseUrl } from '../src/transport/url.ts';
import { reviewText } from './support/configs.ts';
import { FACTOR } from './support/fuzz-factor.ts';

const settings = (numRuns) => ({ seed: FACTOR, numRuns: numRuns * FACTOR });

const PIECES = [
  ...'019.,-+_ :;=/*^$@%#?()[]{}"\'\\\n\0épTsmhy',
  'ms',
  '5xx',
  'constructor',
  '__proto__',
  '2027-01-04',
  'T23:59',
  '* * ',
  'http://',
  '9'.repeat(30),
];
const garbage = fc.array(fc.constantFrom(...PIECES), { maxLength: 10 }).map((pieces) => pieces.join(''));

test.each(
  Object.entries({
    parseDuration,
    parseInteger,
    parseSize,
    parseConditions,
    parseOutcomes,
    parseStatusCodes,
    parseExitList,
    parsePattern,
    parseHeader,
    parseMethod,
    parseMethodName,
    splitGcloudMap,
    url: (text) => parseUrl(text, 'it'),
    json: (text) => new RequestJson(text),
    time: (text) => new Date(new WallClock(null).parse(text, 0)).toISOString(),
    cron: (text) => new Date(new Schedule(`1 1 ${text} * *`, null).next(0)).toISOString(),
  }),
)('%s takes any text or refuses it', (_name, parse) => {
  const outcomeOf = (text) => {
    try {
      return Number.isNaN(parse(text)) ? 'NaN' : 'fine';
    } catch (error) {
      return error instanceof BadValue ? 'fine' : error;
    }
  };
  fc.assert(
    fc.property(garbage, (text) => {
      expect(outcomeOf(text)).toBe('fine');
    }),
    settings(1500),
  );
});

const SEEDS = {
  'a.yaml':
    'name: projects/p/locations/l/jobs/j\nschedule: "*/5 * * * *"\nx: &x { retryCount: 2 }\nretryConfig:\n  <<: *x\n  maxRetryDuration: 90s\n---\nkind: VirtualService\nspec: { http: [{ retries: { attempts: 2, retryOn: "5xx,503" } }] }\n---\n--max-attempts: 3\n--headers: { a: b }\n',
  'a.json':
    '[{"route": {"cluster": "c", "retryPolicy": {"retryOn": "reset", "retriableStatusCodes": [429], "retryBackOff": {"baseInterval": "1s"}}}}]',
  'a.tf':
    'variable "v" {\ntype = object({ a = optional(number, 2) })\ndefault = {}\n}\nresource "google_cloud_tasks_queue" "q" {\nfor_each = toset(["a"])\ndynamic "retry_config" {\nfor_each = [var.v]\ncontent {\nmax_attempts = try(retry_config.value["a"], 1) > 1 ? 3 : -1\nmin_backoff = "${format("%d", 1)}\\u0073"\n}\n}\n}\n',
  'a.sh':
    'A=(--max-attempts "${N:-3}"); f() { local B=$1; }\nif x; then gcloud tasks queues create q "${A[@]}" \\\n --min-backoff=$\'1s\' 2>&1 | cat; fi\n',
  'a.md':
    '- a\n  ```sh\n  $ gcloud scheduler jobs update http <j> --schedule "0 * * * *" --max-retry-attempts=N_TRIES --update-headers a=b\n  ```\n',
};
const edits = fc.array(fc.tuple(fc.nat(400), fc.nat(6), fc.constantFrom('', ...PIECES)), {
  minLength: 1,
  maxLength: 4,
});

test.each(Object.keys(SEEDS))('a damaged %s is read or refused, and never crashes its reader', async (name) => {
  expect(await reviewText(name, SEEDS[name])).not.toEqual([]);
  const property = fc.asyncProperty(edits, async (changes) => {
    const text = changes.reduce(
      (before, [at, length, piece]) =>
        before.slice(0, at % before.length) + piece + before.slice((at % before.length) + length),
      SEEDS[name],
    );
    const outcome = await reviewText(name, text).catch((error) => (error instanceof Unreadable ? [] : error));
    expect(outcome, text).toBeInstanceOf(Array);
  });
  await fc.assert(property, settings(400));
});
