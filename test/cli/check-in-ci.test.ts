import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { ignoreCommentsIn } from '../../src/check/ignore-comments.ts';
import { RULES } from '../../src/rules/all-rules.ts';
import { refusal, test } from '../support/sandbox.ts';

const queue = (name, more = '') => `gcloud tasks queues create ${name} --max-attempts=3 ${more}\n`;
const WARNED = queue('warned', '--max-retry-duration=600s');
const NOTED = 'gcloud scheduler jobs create http noted\n';
const WRONG = queue('wrong', '--min-backoff=1h');
const TEMPLATE =
  '{{- if .Values.mesh }}\nkind: VirtualService\nspec:\n  http:\n  - retries:\n      attempts: 2\n{{- end }}\n';

const filesFound = async (box, args, before = '') =>
  JSON.parse(await box.prints(`${before}\nretryctl check --format json ${args}`)).policies.map(({ file }) => file);
const queuesIn = (...paths) => Object.fromEntries(paths.map((path) => [path, queue('q')]));

describe.concurrent('what fails a build', () => {
  test.for([
    ['--strict noted.sh', 0],
    ['--fail-on no-retries noted.sh', 1],
    ['--fail-on skipped-runs,no-retries --ignore no-retries noted.sh', 1],
    ['--fail-on no-retries warned.sh', 0],
    ['--strict --ignore no-retries --ignore count-is-no-ceiling warned.sh', 0],
    ['--ignore invalid-value wrong.sh', 0],
    ['--strict chart', 1],
    ['--strict --ignore unreadable chart', 0],
    ['--strict marked', 0],
    ['--ignore unreadable missing.sh', 2],
    ['--allow-empty', 0],
    ['--allow-empty logo.png broken.yaml chart/a.yaml', 0],
    ['--allow-empty logo.png wrong.sh', 1],
    ['--allow-empty fragment.yaml', 1],
    ['--allow-empty missing.sh', 2],
  ])('check %s exits %i', async ([args, status], { box }) => {
    box.write({
      'noted.sh': NOTED,
      'warned.sh': WARNED,
      'wrong.sh': WRONG,
      'chart/a.yaml': TEMPLATE,
      'marked/a.yaml': `${TEMPLATE}# retryctl:ignore unreadable`,
      'logo.png': '\x89PNG\0',
      'broken.yaml': '{[',
      'fragment.yaml': 'retryConfig: { retryCount: 9 }',
    });
    expect((await box.retryctl(`check ${args}`)).status).toBe(status);
  });

  test('the table shows a note only with --verbose, or if it fails the build', async ({ box }) => {
    const table = async (flags) => (await box.retryctl(['check', ...flags, '-'], { input: NOTED })).stdout;
    expect(await table([])).toMatch(/✓ {2}noted.*\n\n1 policy, 0 errors, 0 warnings, 1 note \(see --verbose\)\n$/);
    expect(await table(['-v'])).toMatch(/✓.*stdin:1: note \[no-retries\].*1 note\n$/s);
    expect(await table(['--fail-on=no-retries'])).toMatch(/✗.*note \[no-retries\].*; fails on no-retries\n$/s);
  });

  test.for([
    ['--ignore no-retrys .', 'did you mean no-retries?'],
    ['--fail-on everything .', '--list-rules lists them'],
    ['--exclude *.{md,sh} .', 'once for each'],
    ['--list-rules .', 'checks nothing'],
    ['--list-rules --format sarif', 'use table or json'],
  ])('check %s is refused', async ([args, message], { box }) => {
    expect(await box.retryctl(`check ${args}`)).toSatisfy(refusal(message));
  });

  test('--list-rules gives every rule a line', async ({ box }) => {
    const rows = (await box.prints('retryctl check --list-rules')).split('\n').map((line) => line.split(/ {2,}/));
    const expected = RULES.map(({ code, severity, description }) => [code, severity, description]);
    expect(new Set(rows)).toEqual(new Set(expected));
    expect((await box.json('check --list-rules --format json')).rules.map(Object.values)).toEqual(rows);
  });
});

describe.concurrent('retryctl:ignore', () => {
  const MARK = 'retryctl:ignore count-is-no-ceiling';
  const terraform = (above, beside = '') =>
    `resource "google_cloud_tasks_queue" "q" {\nretry_config {\nmax_attempts = 3 ${above}\nmax_retry_duration = "600s" ${beside}\n}\n}\n`;
  test.for([
    ['a.sh', `# ${MARK} until May\r\n# More words.\r\n${WARNED}${WARNED}`, ['', 'count-is-no-ceiling']],
    ['a.sh', `${WARNED.trim()} # ${MARK}\n${WARNED}`, ['', 'count-is-no-ceiling']],
    ['a.sh', `# retryctl:ignore no-retries\n${WARNED}`, ['count-is-no-ceiling']],
    ['a.sh', `# retryctl:ignore count-is-no-celing\n${WARNED}`, ['bad-ignore-comment,count-is-no-ceiling']],
    ['a.sh', `# retryctl:ignore\n${WARNED}`, ['bad-ignore-comment,count-is-no-ceiling']],
    ['a.md', `<!-- ${MARK} -->\n\n~~~sh\n${WARNED}~~~\n`, ['']],
    ['a.tf', `// ${MARK}\n${terraform('')}`, ['']],
    ['a.tf', terraform(`\n/* ${MARK} */`), ['']],
    ['a.tf', terraform('', `# ${MARK}`), ['']],
    ['a.tf', terraform(`# ${MARK}`), ['count-is-no-ceiling']],
    ['- <a.yaml', `# ${MARK}\n---\nretryConfig:\n  maxAttempts: 3\n  maxRetryDuration: 600s\n`, ['']],
  ])('in %s, %j leaves %j', async ([args, text, codes], { box }) => {
    box.write({ [args.replace('- <', '')]: text });
    const { policies } = JSON.parse(await box.prints(`retryctl check --format json ${args}`));
    expect(policies.map(({ warnings }) => warnings.map(({ code }) => code).join(','))).toEqual(codes);
  });

  test.for([
    ['no-retries,unresolved', ['no-retries', 'unresolved']],
    ['no-retries, skiped-runs -- a reason', ['no-retries', 'skiped-runs']],
    ['no-retries unresolved since it is hand-made', ['no-retries', 'unresolved']],
    ['no-retries, as agreed', ['no-retries']],
    ['no-retries-->', ['no-retries']],
  ])('%j names %j', ([text, codes]) => {
    expect(ignoreCommentsIn(`# retryctl:ignore ${text}\nx`).get(2)).toEqual([{ line: 1, codes }]);
  });
});

describe.concurrent('the search', () => {
  test.for([
    ["--exclude 'old/**' .", ['a.sh', 'b/old/a.sh']],
    ['--exclude old .', ['a.sh']],
    ['--exclude ./old/ --exclude /a.sh .', ['b/old/a.sh']],
    ['--exclude b/old b', []],
    ["--exclude 'old/**' b", []],
    ['--exclude old old/a.sh a.sh old', ['a.sh']],
    ['--exclude ../work/old --exclude work ../work', ['../work/a.sh', '../work/b/old/a.sh']],
    ['old/a.sh ./old . b/.. "$PWD"', ['old/a.sh', 'a.sh', 'b/old/a.sh']],
  ])('check %s reads %j', async ([args, files], { box }) => {
    box.write(queuesIn('a.sh', 'old/a.sh', 'b/old/a.sh'));
    expect(await filesFound(box, args)).toEqual(files);
  });

  test('a link is listed only if its policies differ', async ({ box }) => {
    box.write({
      'a/main.tf':
        'variable "n" {}\nresource "google_cloud_tasks_queue" "q" {\nretry_config {\nmax_attempts = var.n\n}\n}\n',
      'a/terraform.tfvars': 'n = 2',
      'b/terraform.tfvars': 'n = 2',
      'c/terraform.tfvars': 'n = 3',
    });
    const links = 'ln -s ../a/main.tf b; ln -s ../a/main.tf c; ln -s a d';
    expect(await filesFound(box, '. d', links)).toEqual(['a/main.tf', 'c/main.tf']);
  });

  test('it reads the files that git does not ignore', async ({ box }) => {
    box.write({
      ...queuesIn('a.sh', 'A.gen.sh', 'a.GEN.sh', 'forced.gen.sh', 'top.sh', 'mine.sh', 'out/a.sh', 'out/in/forced.sh'),
      ...queuesIn('out/in/a.sh', 'b/top.sh', 'b/kept.gen.sh', 'b/a.gen.sh', 'b/out/a.sh', 'b/out/a.gen.sh', 'b/c/a.sh'),
      '.gitignore': '\ufeff*.gen.sh\r\n/top.sh\r\nout/\r\n# a.sh\r\n',
      'out/.gitignore': '!a.sh',
      'b/.gitignore': '!kept.gen.sh\n!out/\n/c',
    });
    const setUp = 'git init -q; git add -f forced.gen.sh out/in/forced.sh; echo mine.sh >>.git/info/exclude';
    const listed = (await box.prints(`${setUp}; git ls-files -co --exclude-standard '*.sh' | LC_ALL=C sort`)).split(
      '\n',
    );
    expect(listed).toHaveLength(7);
    expect(await filesFound(box, '.')).toEqual(listed);
    expect(await filesFound(box, '.', 'cd b')).toEqual(['kept.gen.sh', 'out/a.sh', 'top.sh']);
    expect(await filesFound(box, 'b/c top.sh')).toEqual(['b/c/a.sh', 'top.sh']);
  });

  test('a .gitignore counts outside a repository, and not inside a nested one', async ({ box }) => {
    box.write({ ...queuesIn('a.sh', 'b.sh', 'nested/a.sh'), '.gitignore': 'a.sh', 'nested/.git': '' });
    expect(await filesFound(box, '.', 'mkdir c; mkfifo c/.gitignore')).toEqual(['b.sh', 'nested/a.sh']);
  });

  test('names that are not UTF-8 are searched', async ({ box }) => {
    box.write({
      'x/a.sh': WRONG,
      'x/main.tf':
        'variable "n" {\ndefault = 2\n}\nresource "google_cloud_tasks_queue" "q" {\nretry_config {\nmax_attempts = var.n\n}\n}\n',
      'x/terraform.tfvars': 'n = 5',
    });
    const result = JSON.parse(await box.prints(String.raw`mv x $'caf\xe9'; retryctl check --format json .`));
    expect(result).toMatchObject({ policies: [{ file: 'caf\udce9/a.sh' }, { totalRetries: 4 }], unchecked: [] });
    expect((await box.retryctl('check --format sarif .')).stdout).toContain('"uri":"caf%E9/a.sh"');
  });

  test("the pre-commit hooks' commands pass files without a policy, and fail on an error", async ({ box }) => {
    const hooks = parse(readFileSync('.pre-commit-hooks.yaml', 'utf8'));
    const commands = hooks.map(
      (hook) => `${hook.entry} ${hook.pass_filenames === false ? '' : '*'} >/dev/null; echo $?`,
    );
    box.write({ 'notes.txt': 'none here' });
    expect(await box.prints(commands.join('\n'))).toBe('0\n0');
    box.write({ 'a.sh': WRONG });
    expect(await box.prints(commands.join('\n'))).toBe('1\n1');
  });
});

describe.concurrent('formats', () => {
  const FILES = {
    'a,b: 5%\n.sh': queue("'x\n::error::%0A'", '--min-backoff=1h'),
    'b.sh': NOTED + WARNED,
    'c.yaml': TEMPLATE,
  };

  test('github gives one line for each finding, whatever the names hold', async ({ box }) => {
    box.write(FILES);
    const { stdout, status } = await box.retryctl(['check', '--format', 'github', box.cwd]);
    expect([status, ...stdout.trim().split('\n')]).toEqual([
      1,
      expect.stringMatching(/^::warning file=c.yaml,line=\d,title=retryctl unreadable::/),
      expect.stringContaining(
        "::error file=a%2Cb%3A 5%25%0A.sh,line=2,title=retryctl invalid-value::'x%0A::error::%250A': ",
      ),
      expect.stringContaining('::notice file=b.sh,line=1,title=retryctl no-retries::noted: '),
      expect.stringContaining('::warning file=b.sh,line=2,title=retryctl count-is-no-ceiling::warned: '),
      '3 policies, 1 error, 1 warning, 1 note; 1 file could not be checked',
    ]);
  });

  test('sarif gives each result its rule, level and place', async ({ box }) => {
    box.write(FILES);
    const [{ tool, results }] = (await box.json('check --format sarif .')).runs;
    const described = results.map(({ ruleId, ruleIndex, level, locations: [{ physicalLocation }] }) => {
      expect(tool.driver.rules[ruleIndex].id).toBe(ruleId);
      return `${level} ${ruleId} ${physicalLocation.artifactLocation.uri}:${physicalLocation.region.startLine}`;
    });
    expect(described).toEqual([
      expect.stringMatching(/^warning unreadable c.yaml:\d$/),
      'error invalid-value a%2Cb%3A%205%25%0A.sh:2',
      'note no-retries b.sh:1',
      'warning count-is-no-ceiling b.sh:2',
    ]);
  });

  test.for([
    [40, /! {2}warned\n {3}tasks, 12 retries over [^\n]+\n {3}infra/],
    [50, /! {2}warned +tasks +12 [^\n]+\n {3}infra/],
    [160, /! {2}warned +tasks +12 [^\n]+ infra/],
  ])('the table fits %i columns', async ([columns, layout], { box }) => {
    box.write({ 'infra/production/queues.sh': WARNED + queue('notifications') });
    const { stdout } = await box.terminal(
      `stty cols ${columns}; NO_COLOR=1 retryctl check .; NO_COLOR=1 retryctl check --list-rules`,
    ).done;
    expect(stdout.replaceAll('\r', '')).toMatch(layout);
    expect(stdout.split('\r\n').filter((line) => line.length > columns)).toEqual([]);
  });
});
