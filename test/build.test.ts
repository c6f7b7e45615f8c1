import { chmodSync, chownSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { statSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { refusal, ROOT, test } from './support/sandbox.ts';

const DIST = join(ROOT, 'dist');
const RUN = 'run --max-retry-attempts 1 echo hello'.split(' ');
const HELLO = { status: 0, stdout: 'hello\n', stderr: '' };
const isRoot = process.getuid() === 0;
// Counters move the code about, and hold its path.
const isPlainBuild = !process.env.COVERAGE;

describe.concurrent('the bundle', () => {
  test.for([
    ['plan', []],
    ['run', ['true']],
    ['http', []],
  ])('a mistake found in reading a file is a usage error in %s', async ([name, operands], { box }) => {
    box.write({ 'job.yaml': "schedule: '0 0 031 2 *'\nretryConfig: { retryCount: many }\n" });
    expect(await box.retryctl([name, '--from', 'job.yaml', ...operands])).toSatisfy(refusal('many'));
  });

  test.runIf(isPlainBuild)('RETRYCTL_DEBUG names the line in src/ that made the error', async ({ box }) => {
    const { stderr } = await box.retryctl('plan --min-backoff soon', { env: { RETRYCTL_DEBUG: '1' } });
    const [, path, line] = /^ {4}at (src\/\S+\.ts):(\d+):\d+/m.exec(stderr);
    expect(readFileSync(join(ROOT, path), 'utf8').split('\n')[line - 1]).toContain('UsageError');
    expect(stderr).not.toContain(ROOT);
  });

  test.runIf(isPlainBuild)('no file holds the path that it was built in', () => {
    const files = readdirSync(DIST, { recursive: true }).filter((name) => statSync(join(DIST, name)).isFile());
    expect(files).toContain('main.js.map');
    expect(files.filter((name) => readFileSync(join(DIST, name)).includes(`${ROOT}/`))).toEqual([]);
  });
});

/** A copy of the package as it is for a user of another Node build. */
function withoutShippedCache(box) {
  for (const name of ['bin', 'dist']) {
    cpSync(join(ROOT, name), join(box.root, name), { recursive: true, filter: (path) => path !== `${DIST}/cache` });
  }
  symlinkSync(join(ROOT, 'node_modules'), join(box.root, 'node_modules'));
  const launcher = join(box.root, 'bin/retryctl.js');
  const folder = join(box.root, '.cache/retryctl');
  const node = (flags, args, env) => box.start('node', [...flags, launcher, ...args], { env, input: '' }).done;
  box.write({
    'watch.cjs': `const vm = require('vm');
      vm.Script = class extends vm.Script {
        constructor(source, options) {
          super(source, options);
          if (options.filename === 'main.js') require('fs').writeFileSync('cache', !options.cachedData ? 'none' : this.cachedDataRejected ? 'rejected' : 'used');
        }
      };`,
  });
  return {
    folder,
    node,
    file: () =>
      join(
        folder,
        box.files(folder).find((name) => name.startsWith('run-')),
      ),
    /** Runs a command, and resolves to what became of the cache. */
    run: async (env = {}) => {
      expect(await node(['-r', './watch.cjs'], RUN, env)).toMatchObject(HELLO);
      return box.read('cache');
    },
  };
}

describe.concurrent("the user's code cache", () => {
  test('is written privately on first use, and used from then on', async ({ box }) => {
    const { run, folder, file } = withoutShippedCache(box);
    expect([await run(), await run()]).toEqual(['none', 'used']);
    expect([folder, file()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test('is not needed with the Node that made the build', async ({ box }) => {
    expect(await box.retryctl(RUN)).toMatchObject(HELLO);
    expect(existsSync(join(box.root, '.cache'))).toBe(false);
  });

  test("takes the place of the build's own, if that is damaged", async ({ box }) => {
    const { run } = withoutShippedCache(box);
    const name = readdirSync(`${DIST}/cache`).find((each) => each.startsWith('run-'));
    box.write({ [`../dist/cache/${name}`]: readFileSync(`${DIST}/cache/${name}`).fill(0xff, 5000, 9000) });
    expect([await run(), await run()]).toEqual(['none', 'used']);
  });

  test('goes under XDG_CACHE_HOME', async ({ box }) => {
    await withoutShippedCache(box).run({ XDG_CACHE_HOME: join(box.cwd, 'xdg') });
    expect([box.files(join(box.cwd, 'xdg')), existsSync(join(box.root, '.cache'))]).toEqual([['retryctl'], false]);
  });

  test.for([{ HOME: undefined }, { HOME: '.' }, { HOME: '/proc' }, { XDG_CACHE_HOME: '/dev/null' }])(
    'is silently done without under %o',
    async (env, { box }) => {
      const { run } = withoutShippedCache(box);
      expect([await run(env), await run(env), box.files()]).toEqual(['none', 'none', ['cache', 'watch.cjs']]);
    },
  );

  test.for([
    ['others may write to', (path) => chmodSync(path, 0o666)],
    ['is cut short', (path) => truncateSync(path, 9999)],
    ['is damaged', (path) => writeFileSync(path, readFileSync(path).fill(0xff, 5000, 9000))],
    ['is empty', (path) => truncateSync(path, 0)],
    [
      'was made for other code',
      (path) => writeFileSync(path, readFileSync(path, 'latin1').replace(/run-\w(?=\w{15}-v)/, 'run-_'), 'latin1'),
    ],
    ...(isRoot ? [['another user owns', (path) => chownSync(path, 65534, 65534)]] : []),
  ])('a file that %s is replaced, not used', async ([, spoil], { box }) => {
    const { run, file } = withoutShippedCache(box);
    await run();
    spoil(file());
    expect([await run(), await run()]).toEqual(['none', 'used']);
  });

  test.runIf(isRoot)("leaves another user's home alone, as under sudo", async ({ box }) => {
    const home = join(box.root, 'theirs');
    mkdirSync(home);
    chownSync(home, 65534, 65534);
    await withoutShippedCache(box).run({ HOME: home });
    expect(box.files(home)).toEqual([]);
  });

  test('drops its oldest files once it is too large', async ({ box }) => {
    const { run, folder } = withoutShippedCache(box);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const age of [1, 2, 3]) {
      writeFileSync(join(folder, `${age}.cache`), Buffer.alloc(12e6));
      utimesSync(join(folder, `${age}.cache`), 9 - age, 9 - age);
    }
    await run();
    expect(box.files(folder)).toEqual(['1.cache', '2.cache', expect.stringMatching(/^run-/)]);
  });
});
