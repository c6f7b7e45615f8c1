import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { Schedule } from '../../src/plan/schedule.ts';
import { parseTimeZone, WallClock } from '../../src/plan/wall-clock.ts';
import { test } from '../support/sandbox.ts';

const at = Date.parse;
const DATABASE = '/usr/share/zoneinfo/tzdata.zi';

test.for(['BST', 'pst', 'IST', 'CST', 'JST', 'AET', '+01:00', 'SystemV/EST5', 'US/Pacific-New'])(
  '%s is no time zone',
  (name) => {
    expect(() => parseTimeZone(name)).toThrow('tz database');
  },
);

test.skipIf(!existsSync(DATABASE))('every name in the tz database without a region is a time zone', () => {
  const names = readFileSync(DATABASE, 'utf8').match(/(?<=^(Z|L \S+) )(?!Factory)[^\s/]+(?=\s)/gm);
  expect(names).toContain('EST');
  for (const name of names) expect(() => parseTimeZone(name)).not.toThrow();
});

test('Scheduler skips a missing time and runs a repeated one at once, while a running schedule only moves it', () => {
  const next = (cron, skips) => new Schedule(cron, 'America/New_York', skips).next(at('2026-10-01'));
  expect(next('30 2 14 3 *', true)).toBe(at('2028-03-14T06:30Z'));
  expect(next('30 1 1 11 *', true)).toBe(at('2026-11-01T05:30Z'));
  expect(next('30 2 14 3 *', false)).toBe(at('2027-03-14T07:00Z'));
});

test.for([
  ['Europe/Berlin', '2027-03-27', [0, 45], [2, 3]],
  ['Europe/Berlin', '2027-03-27', [0, 59], [1, 2]],
  ['Australia/Lord_Howe', '2027-10-01', [10, 35], [2]],
  ['America/Santiago', '2027-09-04', [0], [0]],
  ['America/Nuuk', '2027-03-27', [30], [23]],
  ['Antarctica/Troll', '2027-03-27', [0, 59], [1, 2]],
])('in %s from %s, the runs are the times that the clocks show', ([zone, day, minutes, hours]) => {
  const schedule = new Schedule(`${minutes} ${hours} * * *`, zone, true);
  const clock = new WallClock(zone);
  const shown = Array.from({ length: 4 * 1440 }, (_, minute) => at(day) + (minute + 1) * 60_000).filter((time) => {
    const [hour, minute] = clock.format(time).slice(11).split(':').map(Number);
    return hours.includes(hour) && minutes.includes(minute);
  });
  let run = at(day);
  expect(shown.map(() => (run = schedule.next(run)))).toEqual(shown);
  expect(schedule.count(at(day), shown.at(-1))).toBe(shown.length);
});

test.for([
  ['30 2 * * *', 'Europe/Berlin', '2027-03-28 02:30'],
  ['*/10 2 * * SUN', 'America/New_York', '2027-03-14 02:00'],
  ['0 2 10 * *', 'America/New_York', '2030-03-10 02:00'],
  ['0 0 * * *', 'America/Santiago', '2027-09-05 00:00'],
  ['0 3 * * *', 'Europe/Berlin', undefined],
  ['30 2 * * MON-FRI', 'Europe/Berlin', undefined],
  ['0 */2 * * *', 'Europe/Berlin', undefined],
  ['0 0-23 * * *', 'Europe/Berlin', undefined],
  ['30 2 * * *', 'Asia/Tokyo', undefined],
  ['30 2 * * *', null, undefined],
])('%j in %s first loses the run at %s', ([cron, zone, lost]) => {
  expect(new Schedule(cron, zone, true).firstLostRun(at('2027-01-04'))).toBe(lost);
});

test('plan warns of it only for Scheduler', async ({ box }) => {
  const plan = `retryctl plan --format json --schedule '30 2 14 3 *' --time-zone America/New_York --start 2026-10-01`;
  expect(JSON.parse(await box.prints(`${plan} --max-retry-attempts 1`))).toMatchObject({
    nextRun: '2028-03-14T06:30:00.000Z',
    warnings: [{ code: 'daylight-saving', severity: 'warning' }],
  });
  expect(JSON.parse(await box.prints(`${plan} --tries 2`))).toMatchObject({
    nextRun: '2027-03-14T07:00:00.000Z',
    warnings: [],
  });
});

test('every zone has the offsets that Intl gives, under any of its names', () => {
  const others = [
    'europe/berlin',
    'US/Eastern',
    'Etc/GMT+5',
    'Etc/GMT-14',
    'EST5EDT',
    'CET',
    'EST',
    'Asia/Kolkata',
    'Japan',
    'Zulu',
  ];
  const isWrong = (timeZone) => {
    const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
    return [Date.UTC(2027, 0, 15), Date.UTC(2031, 6, 15)].some(
      (time) => new WallClock(timeZone).format(time) !== format.format(time),
    );
  };
  expect([...Intl.supportedValuesOf('timeZone'), ...others].filter(isWrong)).toEqual([]);
});
