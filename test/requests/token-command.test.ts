import { describe, expect } from 'vitest';
import { serve } from '../support/http-servers.ts';
import { test } from '../support/sandbox.ts';

/** It prints t1, then t2, and so on. */
const COUNTING = `--token-command 'echo >>runs; echo t$(wc -l <runs)'`;
const HTTP = 'retryctl http --tries 3 --delay 1ms';

/** Echoes the token, as servers do in their errors. */
const accepting =
  (isValid) =>
  (response, { headers }) =>
    response.writeHead(isValid(headers.authorization) ? 200 : 401).end(`${headers.authorization}\n`);
const tokensOf = ({ requests }) => requests.map(({ headers }) => headers.authorization);

describe.concurrent('--token-command', () => {
  test.for([`${HTTP} -d x -H 'Authorization: other'`, 'retryctl wait --delay 1ms'])(
    '%s renews a refused token',
    async (command, { box, defer }) => {
      const server = defer(await serve([accepting((token) => token === 'Bearer t2')]));
      await box.prints(`${command} ${COUNTING} ${server.url} 2>/dev/null`);
      expect(tokensOf(server)).toEqual(['Bearer t1', 'Bearer t2']);
    },
  );

  test('keeps to the count, and masks the token', async ({ box, defer }) => {
    const server = defer(await serve([accepting(() => false)]));
    const text = await box.prints(`${HTTP} -v --token-command 'echo s3cret-token' ${server.url} 2>&1; echo $?`);
    expect([server.requests.length, text.includes('s3cret'), text.split('\n').at(-1)]).toEqual([3, false, '22']);
  });

  test('runs once for all items, and once more when they are refused', async ({ box, defer }) => {
    let count = 0;
    const server = defer(
      await serve([accepting((token) => token === ((count += 1) < 40 ? 'Bearer t1' : 'Bearer t2'))]),
    );
    expect(await box.prints(`seq 100 | ${HTTP} -q --each -j 8 ${COUNTING} ${server.url}/{} | wc -l; wc -l <runs`)).toBe(
      '100\n2',
    );
  });

  test('a token that is never accepted is not sent for every item', async ({ box, defer }) => {
    const server = defer(await serve([accepting(() => false)]));
    const script = `seq 2000 | retryctl http --each -j 4 --tries 5 ${COUNTING} ${server.url}/{} 2>/dev/null; echo $?`;
    expect(await box.prints(script)).toBe('123');
    expect(server.requests.length).toBeLessThan(40);
  });

  test.for([
    ['exit 3', 'failed with exit 3'],
    ['echo', 'printed nothing; it must print the token on stdout'],
    ['echo Bearer x', 'printed more than one word; it must print the token alone, without "Bearer"'],
    ['yes', 'printed more than 64 KiB'],
  ])('%s sends nothing', async ([script, message], { box, defer }) => {
    const server = defer(await serve([accepting(() => true)]));
    const flags = `--token-command '${script}' ${server.url}`;
    const text = await box.prints(
      `${HTTP} ${flags} 2>&1; echo $?; seq 9 | ${HTTP} --each -j 3 ${flags}/{} 2>/dev/null; echo $?`,
    );
    expect([text, server.requests]).toEqual([`retryctl: --token-command ${message}\n125\n125`, []]);
  });

  test('is ended by the timeout, and takes CRLF and a BOM', async ({ box, defer }) => {
    const server = defer(await serve([accepting(() => true)]));
    expect(
      await box.prints(`${HTTP} --timeout 200ms --token-command 'sleep 99' ${server.url} 2>/dev/null; echo $?`),
    ).toBe('28');
    await box.prints(String.raw`${HTTP} --token-command 'printf "\xef\xbb\xbft\r\n"' ${server.url}`);
    expect(tokensOf(server)).toEqual(['Bearer t']);
  });

  test('a retryctl in the script does not take the flag from the same file', async ({ box, defer }) => {
    const server = defer(await serve([(response) => response.end('t9')]));
    const script = `echo '--token-command: retryctl http ${server.url}' >flags; RETRYCTL_FLAGS_FILE=flags retryctl http ${server.url}`;
    await box.prints(script);
    expect(tokensOf(server)).toEqual([undefined, 'Bearer t9']);
  });
});
