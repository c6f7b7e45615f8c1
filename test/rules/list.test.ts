import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RULES } from '../../src/rules/all-rules.ts';

/** The rows of a page's table of codes, without Markdown. */
function codesIn(page) {
  const [table] = /^\| Code .*(\n\|.*)+/m.exec(readFileSync(page, 'utf8'));
  return table
    .split('\n')
    .slice(2)
    .map((row) =>
      row
        .replaceAll('`', '')
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
}

test('the docs list exactly the rules', () => {
  expect(['docs/policy.md', 'docs/check.md'].flatMap(codesIn)).toEqual(
    RULES.map(({ code, severity, description }) => [code, severity, description]),
  );
});

test('every rule is listed once, and its file is named after its code', () => {
  expect(RULES.map(({ code }) => `${code}.ts`).toSorted()).toEqual(readdirSync('src/rules/codes').toSorted());
});
