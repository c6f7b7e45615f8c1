import { expect } from 'vitest';
import { reviewText, summarize } from '../support/configs.ts';
import { test } from '../support/sandbox.ts';

const use = (value) => `gcloud tasks queues create q --max-attempts=${value}`;
const UNKNOWN = 'q: ? unresolved';
const workflow = (steps, job = '') =>
  `env: { N: 3 }\njobs:\n  a:\n    runs-on: ubuntu-latest\n    ${job}\n    steps:\n${steps.map((step) => `    - ${step}\n`).join('')}`;
const build = (step, rest = '') =>
  `substitutions: { _N: '3' }\n${rest}\nsteps:\n- name: gcr.io/cloud-builders/gcloud\n  ${step}`;
const bash = (script) => `entrypoint: bash\n  args: [-c, '${script}']`;

test.each([
  [workflow([`run: ${use('$N')}`]), 'q: 2'],
  [workflow([`run: ${use('${{ env.N }}')}`], 'env: { N: 4 }'), 'q: 3'],
  [workflow([`run: ${use('$N')}\n      env: { N: "1\${{ env.N }}" }`]), 'q: 12'],
  [workflow(['run: N=9', 'uses: actions/checkout@v4', 'run: echo "M=1" >>$GITHUB_ENV', `run: ${use('$N')}`]), 'q: 2'],
  [workflow([`run: ${use("'${{ inputs.n }}'")}`]), UNKNOWN],
  [workflow([`run: ${use('${N:-2}')}`], 'env: { N: "${{ vars.N }}" }'), UNKNOWN],
  [workflow(['run: echo "N=9" >>$GITHUB_ENV', `run: ${use('$N')}`]), UNKNOWN],
  [workflow(['run: cat .env >>$GITHUB_ENV', `run: ${use('${M:-2}')}`]), UNKNOWN],
  [workflow(['run: ./setup.sh', `run: ${use('$N')}`]), UNKNOWN],
  [workflow(['run: cd a && bash setup', `run: ${use('$N')}`]), UNKNOWN],
  [workflow(['run: npm ci --prefix ./web', `run: ${use('$N')}`]), 'q: 2'],
  [workflow(['uses: someone/dotenv@v1', `run: ${use('${{ env.N }}')}`]), UNKNOWN],
  [`runs:\n  using: composite\n  steps:\n  - shell: bash\n    run: ${use(4)}`, 'q: 3'],
  [`variables: { N: 3 }\na:\n  script: ${use('$N')}\nb:\n  script: ${use('$N')}`, 'q: 2', 'q: 2'],
  [
    `variables: { M: 4 }\n.t:\n  script: [${use('$N')}]\na: { extends: .t, variables: { N: $M } }\nb: { extends: .t, variables: { N: { value: 6 } } }`,
    'q: 3',
    'q: 5',
  ],
  [`default: { before_script: [N=5] }\na:\n  script: [${use('$N')}]`, 'q: 4'],
  [`.t: { script: [N=5] }\na:\n  script: [!reference [.t, script], ${use('$N')}]`, 'q: 4'],
  [`a:\n  script: [N=5, !reference [.elsewhere, script], ${use('$N')}]`, UNKNOWN],
  [`a:\n  script: [N=5]\n  after_script: [${use('$N')}]`, UNKNOWN],
  [`variables: { N: 3 }\na:\n  extends: .elsewhere\n  script: [${use('$N')}]`, UNKNOWN],
  [`variables: { N: 3 }\na:\n  rules: [{ variables: { N: 9 } }]\n  script: [${use('$N')}]`, UNKNOWN],
  [`variables: { N: 3 }\na:\n  parallel: { matrix: [{ N: [1, 2] }] }\n  script: [${use('$N')}]`, UNKNOWN],
  [`variables: { N: 3 }\n.unused:\n  script: [${use('$N')}]`, UNKNOWN],
  [build("args: [tasks, queues, create, q, --max-attempts, '${_N}']"), 'q: 2'],
  [build('args: [tasks, queues, create, q, --max-attempts=$_M]'), UNKNOWN],
  [build(bash(`N=1$_N; ${use('$$N')}`)), 'q: 12'],
  [build(`env: [N=$_N]\n  script: ${use('$N')}`), 'q: 2'],
  [build(`script: ${use('$_N')}`), UNKNOWN],
  [build(`script: ${use('$_N')}`, 'options: { automapSubstitutions: true }'), 'q: 2'],
])('%j', async (text, ...summaries) => {
  expect(await summarize('a.yaml', text, { isNamed: false })).toEqual(summaries);
});

test.each([
  ['|', 'true\n\nG \\\n--oops=1', [4, 5]],
  ['>-', 'true;\nG\n--location=a\n--oops=1', [3, 5]],
  ['', 'G\n--oops=1', [2, 3]],
  ['', `'echo ''a'';\nG\n--oops=1'`, [3, 4]],
  ['', '"echo \\"\\u0061\\"\\n\\\nG \\\n--oops=1"', [3, 4]],
])('lines are true in the scalar %j %j', async (header, body, lines) => {
  const [{ line, errors }] = await reviewText(
    'a.yaml',
    `a:\n  script: ${header}\n${body.replace('G', use(3)).replaceAll(/^/gm, '    ')}\n`,
  );
  expect([line - 1, errors[0].line - 1]).toEqual(lines);
});

test('a broken workflow is not taken for a template', async () => {
  await expect(summarize('a.yaml', workflow([`run: ${use('${{ env.N }}')}\n\tname: a`]))).rejects.toThrow(
    'not valid YAML',
  );
});

const recipe = (value) => `it:\n\t@${use(value)}\n`;
const MAKEFILES = [
  [`N = $(M)\n${recipe('$(N)')}M = 3`, 'q: 2'],
  [`M = 3\nN := \${M}\nM = 9\nN ?= 8\n${recipe('$N')}`, 'q: 2'],
  [`F = --location=a \\\n  # none\nF += --max-attempts=4\nit: ; -gcloud tasks queues create q $(F)`, 'q: 3'],
  [`export N = 4 # four\n${recipe('$$N')}`, 'q: 3'],
  [`it:\n\tN=4 && \\\n\t${use('$$N')}`, 'q: 3'],
  [`.ONESHELL:\nit:\n\tN=4\n\t${use('$$N')}`, 'q: 3'],
  [`MAKE_IT = ${use(5)}\nit:\n\t$(MAKE_IT)`, 'q: 4'],
  [`-include local.mk\nN = 4\n${recipe('$(N)')}`, 'q: 3'],
];

test.for(MAKEFILES)('make agrees on %j', async ([text, summary], { box }) => {
  expect(await summarize('Makefile', text)).toEqual([summary]);
  box.write({ Makefile: `${text}\n`, 'bin/gcloud': '#!/bin/sh\necho "$@"' });
  const { stdout } = await box.bash('chmod +x bin/gcloud; PATH=$PWD/bin "$(command -v make)" -s it');
  expect(`q: ${/--max-attempts=(\d+)/.exec(stdout)[1] - 1}`).toBe(summary);
});

test.each([
  recipe('$(N)'),
  `N = 4\n${recipe('$$N')}`,
  `it:\n\tN=4\n\t${use('$$N')}`,
  `N = $(shell cat n)\n${recipe("'$(N)'")}`,
  `N = 2\nifdef BIG\nN = 9\nendif\n${recipe('$(N)')}`,
  `N = 2\n-include .env\n${recipe('$(N)')}`,
  `include .env\nN ?= 2\n${recipe('$(N)')}`,
  `N = 2\nbig: N = 9\nbig: it\n${recipe('$(N)')}`,
  `N = 2\nbig:\n\t$(MAKE) it N=9\n${recipe('$(N)')}`,
  `N = 2\n$(eval N = 9)\n${recipe('$(N)')}`,
  `N = $(N)\n${recipe('$(N)')}`,
])('the Makefile %j leaves it unknown', async (text) => {
  expect(await summarize('Makefile', text)).toEqual([UNKNOWN]);
});

test("a Makefile's lines are true, and a lost backslash is found", async () => {
  const [{ line, errors }] = await reviewText(
    'a.mk',
    `A = \\\n 1\nit:\n\t${use('$(A)')} \\\n\t--oops=1\n\t--location=a\n`,
  );
  expect([line, ...errors.map((error) => `${error.code}:${error.line}`)]).toEqual([
    4,
    'unknown-flag:5',
    'broken-continuation:6',
  ]);
});
