import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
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
  runner: ['report', 'targets', 'transport', 'system', 'engine', 'plan', 'policy', 'common'],
  batch: ['runner', 'report', 'targets', 'transport', 'system', 'engine', 'policy', 'common'],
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
      return [
        path,
        found.map(([all, name]) => ({
          name,
          isType: all.startsWith('import type'),
          file: name.endsWith('.ts') && join(dirname(path), name),
        })),
      ];
    }),
);
const mentioning = (pattern) =>
  [...importsOf.keys()].filter((path) => pattern.test(readFileSync(join('src', path), 'utf8')));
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

test('the loop over items and its queue do no I/O either, so that they can run on a pretend clock', () => {
  const reaches = (path) => [
    path,
    ...importsOf
      .get(path)
      .filter(({ file, isType }) => file && !isType)
      .flatMap(({ file }) => reaches(file)),
  ];
  expect(new Set(reaches('batch/item-loop.ts').map(layerOf))).toEqual(new Set(['batch', 'common', 'engine', 'policy']));
});

test('nothing outside system/ asks which platform it has', () => {
  const isPlatforms = (path) => /^system\/(linux|portable)\//.test(path);
  const mayImport = (path, file) => path === 'system/platform.ts' || dirname(path) === dirname(file);
  expect(offending((path, { file }) => file && isPlatforms(file) && !mayImport(path, file))).toEqual([]);
  expect(mentioning(/process\.platform|RETRYCTL_PORTABLE/).filter((path) => !/^(system|loader)\//.test(path))).toEqual(
    [],
  );
});

test('a job has no mistake left in it', () => {
  const running = ['runner', 'batch', 'engine', 'targets', 'transport', 'system'];
  expect(
    mentioning(/\b(Arguments|Problems)\b[<,;) ]*(?![ a-z])/).filter((path) => running.includes(layerOf(path))),
  ).toEqual([]);
});

test('the pure folders neither read nor set a variable', () => {
  expect(mentioning(/process\.env/).filter((path) => PURE.includes(layerOf(path)))).toEqual([]);
});

test('two files share a name only if they do one job for different subcommands', () => {
  const paths = [...importsOf.keys()];
  expect(
    paths
      .filter((path) => paths.some((other) => other !== path && basename(other) === basename(path)))
      .toSorted((a, b) => a.localeCompare(b)),
  ).toEqual(['report/check/json.ts', 'report/check/reporters.ts', 'report/plan/json.ts', 'report/plan/reporters.ts']);
});

test('no import, not even of a type, leads back to its own file', () => {
  const needs = (path, wanted, seen = new Set()) =>
    path === wanted ||
    (!seen.has(path) && importsOf.get(path).some(({ file }) => file && needs(file, wanted, seen.add(path))));
  expect(offending((path, { file }) => file && needs(file, path))).toEqual([]);
});
