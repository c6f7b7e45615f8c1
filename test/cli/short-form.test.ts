import { describe, expect } from 'vitest';
import { version } from '../../package.json';
import { refusal, COMMAND, ROOT, test } from '../support/sandbox.ts';

describe.concurrent('the short form', () => {
  test('retries under the local profile, while run keeps to none', async ({ box }) => {
    expect((await box.retryctl('--min-backoff 1ms --events events -- false')).status).toBe(1);
    expect(box.events()).toHaveLength(4);
    await box.retryctl('run --min-backoff 1ms --events log -- false');
    expect(box.lines('log')).toHaveLength(1);
  });

  test('gives way to --profile', async ({ box }) => {
    expect((await box.retryctl('--max-retry-attempts 6 -- true')).status).toBe(0);
    expect(await box.retryctl('--profile scheduler --max-retry-attempts 6 -- true')).toSatisfy(
      refusal('Cloud Scheduler'),
    );
  });

  test('leaves every word after -- to the command', async ({ box }) => {
    box.write({ plan: '#!/bin/sh\necho "mine: $*"\n' });
    const script = 'chmod +x plan; PATH=$PWD:$PATH; retryctl -- plan -h --help --version -- --flags-file x';
    expect(await box.prints(script)).toBe('mine: -h --help --version -- --flags-file x');
    expect((await box.retryctl('-- --help')).status).toBe(127);
  });

  test('needs no -- for a script', async ({ box }) => {
    expect((await box.retryctl(['--shell', 'echo hi'])).stdout).toBe('hi\n');
  });

  test('hands on what it inherited', async ({ box }) => {
    const script = `trap '' USR1; ulimit -Sn 99; env a.b=1 NODE_OPTIONS=--nope $VIA bash -c 'echo three >&3; trap -p; ulimit -n; printenv a.b NODE_OPTIONS' 3>&1`;
    const alone = await box.prints(script);
    expect(alone).toMatch(/^three\n.*USR1\n99\n1\n--nope$/);
    expect(await box.prints(script, { env: { VIA: `${COMMAND} --` } })).toBe(alone);
  });

  test('loads no library for flags files', async ({ box }) => {
    box.write({
      'list.cjs': `const vm = require('vm');
        vm.Script = class extends vm.Script {
          constructor(source, options) {
            super(source, options);
            require('fs').appendFileSync('loaded', options.filename + '\\n');
          }
        };`,
    });
    await box.bash(`node -r ./list.cjs ${ROOT}/bin/retryctl.js --tries 2 -- true`);
    expect(box.lines('loaded')).toEqual(['main.js']);
  });

  test('leaves help and the version as they are', async ({ box }) => {
    expect((await box.retryctl('-V')).stdout).toBe(`${version}\n`);
    expect((await box.retryctl('--help')).stdout).toContain('Usage: retryctl [flags] -- COMMAND');
    expect((await box.retryctl('--tries 3 -h')).stdout).toContain('Usage: retryctl run');
  });

  test.for([
    ['./x', 'type: retryctl -- ./x\n'],
    ['touch ran', 'type: retryctl -- touch ...\n'],
    ['--tries 3 ./x', 'type: retryctl --tries 3 -- ./x\n'],
    ['--tries=3 touch -- ran', 'type: retryctl --tries=3 -- touch ...\n'],
    ['--tries 3 npm run build', 'type: retryctl --tries 3 -- npm ...\n'],
    ['--before-retry=login:hunter2 mysql -phunter2', 'type: retryctl --before-retry=... -- mysql ...\n'],
    ['--tries 3 http 127.0.0.1', 'retryctl http --tries ...'],
    ['--strict check .', 'retryctl check --strict ...'],
    ['--tires 3 -- touch ran', 'did you mean --tries?'],
    ['--tries 3', 'no command'],
    ['--', 'no command'],
  ])('%s is refused', async ([args, message], { box }) => {
    expect(await box.retryctl(args)).toSatisfy(refusal(message));
    expect(box.files()).toEqual([]);
  });
});
