import { describe, expect } from 'vitest';
import { serve, withHeaders } from '../support/http-servers.ts';
import { refusal, test } from '../support/sandbox.ts';

describe.runIf(process.getuid() === 0).concurrent('-o onto a bind mount', () => {
  const BIND = 'mkdir folder; touch folder/out; mount --bind real folder/out';
  const READ_ONLY = 'mount --rbind folder folder; mount -o remount,bind,ro folder';
  test.for([
    ['that is longer', 'seq 999999 >real', 'true'],
    ['that is shorter', 'echo a >real', 'true'],
    ['in a folder that is read-only', 'echo a >real', READ_ONLY],
  ])('%s', async ([, make, protect], { box, defer }) => {
    const body = 'new\n'.repeat(300_000);
    const { url } = defer(await serve([withHeaders(200, {}, body)]));
    const script = `${make}; ${BIND}; ${protect}; retryctl http -o folder/out ${url}; ls -A folder`;
    expect(await box.bash(`unshare --mount sh -ec '${script}'`)).toMatchObject({ stdout: 'out\n', stderr: '' });
    expect(box.read('real') === body).toBe(true);
  });

  test('that is too small leaves it as it was', async ({ box, defer }) => {
    const { url } = defer(await serve([withHeaders(200, {}, 'x'.repeat(300_000))]));
    const small = 'mkdir small; mount -t tmpfs -o size=64k none small; echo old >small/real; ln -s small/real .';
    const script = `${small}; ${BIND}; retryctl http -o folder/out ${url}; echo $?; cat real`;
    expect(await box.prints(`unshare --mount sh -c '${script}'`)).toBe('125\nold');
  });
});

test.concurrent.for([
  'http -o f --events ./f http://localhost/',
  'http -D link --events f http://localhost/',
  'http -O --events f http://localhost/f',
  '--each --failed-items f --events link -- true',
  '--each --failed-items f --failed-stdout f -- true',
])('a file that one flag replaces is refused for another: %s', async (words, { box }) => {
  expect(await box.bash(`ln -s f link; retryctl ${words}`)).toSatisfy(refusal('needs that file to itself'));
  expect(box.files()).toEqual(['link']);
});
