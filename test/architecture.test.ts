import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

/** The folders of src/ that each may import from. */
const MAY_IMPORT = {
  loader: [],
  common: [],
  policy: ['common'],
  rules: ['policy', 'common'],
  plan: ['rules', 'policy', 'common'],
  engine: ['policy', 'common'],
  system: ['common'],
  transport: ['system', 'engine', 'policy', 'common'],
  targets: ['transport', 'system', 'engine', 'policy', 'common'],
  config: ['system', 'plan', 'rules', 'policy', 'common'],
  check: ['config', 'system', 'plan', 'rules', 'policy', 'common'],
  report: ['check', 'config', 'system', 'engine', 'plan', 'rules', 'policy', 'common'],
  runner: ['cli', 'report', 'targets', 'transport', 'system', 'engine', 'plan', 'policy', 'common'],
  batch: ['cli', 'runner', 'report', 'targets', 'transport', 'system', 'engine', 'policy', 'common'],
  cli: [
    'batch',
    'runner',
    'report',
    'check',
    'config',
    'targets',
    'transport',
    'system',
    'engine',
    'plan',
    'rules',
    'policy',
    'common',
  ],
};
const PURE = ['common', 'policy', 'rules', 'plan', 'engine'];

const layerOf = (path) => path.split('/')[0];
const importsOf = new Map(
  readdirSync('src', { recursive: true })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => {
      const text = readFileSync(join('src', path), 'utf8');
      const found = [...text.matchAll(/(?:^(?:import|export) [^;]*?from |import\()'([^']+)'/gm)];
      return [path, found.map(([, name]) => ({ name, file: name.endsWith('.ts') && join(dirname(path), name) }))];
    }),
);
const offending = (isWrong) =>
  [...importsOf].flatMap(([path, imports]) =>
    imports.filter((each) => isWrong(path, each)).map(({ name }) => `${path}: ${name}`),
  );

test('imports point one way', () => {
  expect(importsOf.get('cli/main.ts').map(({ file }) => file)).toContain('report/messages.ts');
  expect(
    offending((path, { file }) => file && ![layerOf(path), ...MAY_IMPORT[layerOf(path)]].includes(layerOf(file))),
  ).toEqual([]);
});

test('the rules, the plan and the engine do no I/O', () => {
  // node:os is there for the numbers of the signals.
  expect(
    offending((path, { name }) => PURE.includes(layerOf(path)) && name.startsWith('node:') && name !== 'node:os'),
  ).toEqual([]);
});

test('no import, not even of a type, leads back to its own file', () => {
  const needs = (path, wanted, seen = new Set()) =>
    path === wanted ||
    (!seen.has(path) && importsOf.get(path).some(({ file }) => file && needs(file, wanted, seen.add(path))));
  expect(offending((path, { file }) => file && needs(file, path))).toEqual([]);
});
