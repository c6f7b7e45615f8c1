import { closeSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createCipheriv } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { unlessRefused } from '../../src/system/errors.ts';
import { SharedSpaces } from '../../src/system/spool/shared-space.ts';
import { readAt as readFrom } from '../../src/system/spool/space.ts';
import { Spool } from '../../src/system/spool/spool.ts';
import { test, until } from '../support/sandbox.ts';

const MIB = 1 << 20;
const DATA = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(48 * MIB));

const step = fc.record({
  length: fc.constantFrom(1, 4096, 70_001, MIB - 1, MIB, MIB + 1, 7 * MIB),
  readAt: fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true }),
});

test.for([
  ['its own', () => undefined],
  ['a shared', () => new SharedSpaces().make()],
])('a spool with %s space gives back what it took', async ([, makeSpace], { box }) => {
  // One spool for every case, as one serves every attempt.
  const spool = new Spool(Infinity, makeSpace());
  let largest = 0;
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 24, size: 'max' }),
    fc.boolean(),
    async (steps, isDropped) => {
      for (const { length, readAt } of steps) {
        expect(spool.append(DATA.subarray(spool.size, spool.size + length))).toBe(true);
        const position = Math.floor(readAt * spool.size);
        const bytes = spool.read(position);
        expect(bytes.length > 0 && bytes.equals(DATA.subarray(position, position + bytes.length))).toBe(true);
      }
      const { size } = spool;
      largest = Math.max(largest, size);
      if (isDropped) return spool.clear();
      const out = openSync(join(box.cwd, 'out'), 'w');
      await spool.moveTo(out);
      closeSync(out);
      expect(readFileSync(join(box.cwd, 'out')).equals(DATA.subarray(0, size))).toBe(true);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 40 });
  expect(largest).toBeGreaterThan(21 * MIB);
});

test('held stdout gives its disk space back as it is delivered', async ({ box }) => {
  const script = `held() { stat -L -c %s $(find /proc/$(<pid)/fd -lname "$TMPDIR/*") | awk '{ n += $1 } END { print n }'; }
    retryctl run $QUICK --shell 'echo $PPID >pid; head -c 200M /dev/zero' |
      { head -c 1 >/dev/null; held; head -c 180M >/dev/null; held; cat >/dev/null; }`;
  const [atFirst, nearTheEnd] = (await box.prints(script)).split('\n').map(Number);
  expect(atFirst).toBeGreaterThan(180 * MIB);
  expect(nearTheEnd).toBeLessThan(100 * MIB);
});

test.for(['cat data', 'cat'])(
  'a disk that fills in the middle of a block loses nothing: %s',
  async (command, { box }) => {
    const script = `head -c 60M /dev/urandom >data
    (ulimit -f 2500; cat data | retryctl run $QUICK fails 9 1 '${command}') | cmp - data && cat calls`;
    expect(await box.bash(script)).toMatchObject({ stdout: '1\n', stderr: expect.stringContaining('file too large') });
  },
);

test('a file that is shorter than it should be is an error, not a source of stale bytes', ({ box, onTestFinished }) => {
  box.write({ short: 'abc' });
  const fd = openSync(join(box.cwd, 'short'), 'r');
  onTestFinished(() => closeSync(fd));
  expect(() => readFrom({ fd, offset: 1 }, Buffer.alloc(3))).toThrow('lost some of the held data');
});

test('a dropped spool keeps no file open', async ({ box, onTestFinished }) => {
  vi.stubEnv('TMPDIR', box.env.TMPDIR);
  onTestFinished(() => void vi.unstubAllEnvs());
  const openFiles = () =>
    readdirSync('/proc/self/fd').filter((fd) =>
      unlessRefused(() => readlinkSync(`/proc/self/fd/${fd}`))?.startsWith(box.root),
    );
  const spool = new Spool(Infinity);
  spool.append(DATA);
  expect(openFiles()).not.toEqual([]);
  spool.clear();
  await until(() => openFiles().length === 0);
});
