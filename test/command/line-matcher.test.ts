import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineMatcher } from '../../src/targets/output/line-matcher.ts';

async function matches(pattern, chunks) {
  const matcher = new LineMatcher([pattern], new Set(), new AbortController().signal);
  for (const chunk of chunks) await matcher.write(Buffer.from(chunk));
  await matcher.end();
  return matcher.matched.has(pattern);
}

test('where the writes are split makes no difference', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\n', '\r\n', ' ') });
  const property = fc.asyncProperty(
    text,
    fc.nat(30),
    fc.constantFrom(/^a$/, /é😀/, /a\s+é/, /^é/, /a$/),
    async (whole, cut, pattern) => {
      const bytes = Buffer.from(whole);
      expect(await matches(pattern, [bytes.subarray(0, cut), bytes.subarray(cut)])).toBe(
        whole.split(/\r?\n/).some((line) => pattern.test(line)),
      );
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 2000 });
});

test('a long text gives the answer that its lines would', async () => {
  const padding = `${'-'.repeat(99)}\n`.repeat(50);
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\r', '\n', '\r\n') });
  const atom = fc.constantFrom(
    'a',
    'b',
    '^',
    '$',
    '.',
    '\\s',
    '\\s*',
    '\\b',
    '\\B',
    '[^a-]',
    '(?!\\s)',
    '(?<!\\s)',
    '(?:a|$)',
  );
  const pattern = fc
    .array(atom, { minLength: 1, maxLength: 4 })
    .map((atoms) => new RegExp(`(?:a|b)?${atoms.join('')}`));
  const property = fc.asyncProperty(text, pattern, async (middle, regex) => {
    const whole = `${padding}${middle}\n-`;
    expect(await matches(regex, [`${whole}\n`])).toBe(whole.split(/\r?\n/).some((line) => regex.test(line)));
  });
  await fc.assert(property, { seed: 6, numRuns: 2000 });
});

test('the last line that is not blank is known, though no line could match', async () => {
  const matcher = new LineMatcher([/never/], new Set(), new AbortController().signal);
  await matcher.write(Buffer.from(`${'earlier\n'.repeat(999)}last\r\n \n\n`));
  expect(matcher.lastLine).toBe('last');
});

test("a match is found across the edge of a long line's window", async () => {
  for (let before = 65_520; before < 65_540; before += 1) {
    expect(await matches(/needle/, ['x'.repeat(before), 'needle', 'x'.repeat(99_999)])).toBe(true);
  }
});

test("a window's edge is not the line's", async () => {
  const line = `<${'x'.repeat(300_000)}>`;
  expect(await Promise.all([/^x/, /x$/, /^<x/, /x>$/].map((pattern) => matches(pattern, [line])))).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test('patterns that would backtrack for hours still give an answer', async () => {
  expect(await matches(/^(a+)+$/, [`${'a'.repeat(80)}!`])).toBe(false);
  expect(await matches(/x.*failed/, [`${'x'.repeat(20_000)}\n`.repeat(20), 'x'.repeat(20_000), ' failed'])).toBe(true);
});
