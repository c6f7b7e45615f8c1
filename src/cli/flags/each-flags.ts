// The flags of `--each`, which `run` and `http` share.
import { BadValue } from '../../common/problems.ts';
import { parseOneTo } from '../../common/values.ts';
import { choice, optional, toggle, under, unparsed, withDefault } from './flag.ts';

const MOST_JOBS = 10_000;
const RATES = { lowest: 1e-6, highest: 100_000 };
const SECONDS_IN = new Map([
  ['m', 60],
  ['h', 3600],
  ['d', 86_400],
]);

const ITEM_FORMATS = ['json', 'csv', 'tsv'] as const;

const parseMaxFailures = (text: string): number => parseOneTo(Number.MAX_SAFE_INTEGER, text);
const parseJobs = (text: string): number => parseOneTo(MOST_JOBS, text);

/** So many a second, or as curl takes it: `30/m`. */
function parseRate(text: string): number {
  const [, count, unit = 's'] = /^(\d*\.?\d+)(?:\/([smhd]))?$/.exec(text.trim()) ?? [];
  const rate = Number(count) / (SECONDS_IN.get(unit) ?? 1);
  if (rate >= RATES.lowest && rate <= RATES.highest) return rate;
  throw new BadValue(`not a rate; use up to ${RATES.highest} a second, such as 50 or 0.5, or write 30/m or 100/h`);
}

const needs = ['each'];

export const EACH_FLAGS = under('Many items', {
  each: toggle({
    help: 'retry each line of stdin by itself. It is {} or the last argument, $1 in --shell, the URL, or the body of -d @-',
    excludes: ['schedule', 'dumpHeader', 'failWithBody'],
  }),
  results: unparsed({
    value: 'file',
    help: 'append a JSON line for each item, or - for stdout. Run it again to do what is left',
    once: true,
    needs,
  }),
  items: choice(ITEM_FORMATS, {
    value: 'format',
    help: 'read json lines, or csv or tsv under a header; {.name} is then a field',
    excludes: ['null'],
    needs,
  }),
  null: toggle({ short: '-0', help: 'items end in NUL, not in a newline', needs }),
  jobs: withDefault('1', { short: '-j', value: 'n', help: 'attempts that run at once', parse: parseJobs, needs }),
  rate: optional({ value: 'n', help: 'the most attempts to start in a second, or as 30/m', parse: parseRate, needs }),
  unordered: toggle({ help: "pass on each item's output at once, not in the input's order", needs }),
  maxFailures: optional({
    value: 'n',
    help: 'start no more items once this many have failed',
    parse: parseMaxFailures,
    needs,
  }),
  failedItems: unparsed({
    value: 'file',
    help: 'replace this file with the items that did not succeed',
    once: true,
    needs,
  }),
});
