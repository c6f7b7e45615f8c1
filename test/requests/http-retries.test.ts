import { createServer } from 'node:http';
import { describe, expect } from 'vitest';
import { lookupFor } from '../../src/transport/lookup.ts';
import { proxyFor } from '../../src/transport/proxy.ts';
import { retryAfterOf } from '../../src/transport/retry-after.ts';
import { listen, makeCertificate, serve, withHeaders } from '../support/http-servers.ts';
import { QUICK, refusal, test } from '../support/sandbox.ts';

describe.concurrent('choosing what to retry', () => {
  test.for([
    ['--retry-on 5xx,404 --retry-on 418', ['5xx', 'retriable-status-codes'], [404, 418]],
    ['--profile local --retry-on 404', ['retriable-status-codes'], [404]],
    ['--profile local --retry-on 404,retriable-status-codes', ['retriable-status-codes'], [404, 408, 429]],
    ['--retry-on 404 --retry-status-codes 410', ['retriable-status-codes'], [404, 410]],
    ['--retry-on aborted,DATA_LOSS', ['aborted', 'data-loss'], []],
  ])('%s', async ([flags, retryOn, retryStatusCodes], { box }) => {
    expect((await box.json(`plan --format json ${flags}`)).policy).toMatchObject({ retryOn, retryStatusCodes });
  });

  test("an Envoy file still takes only Envoy's conditions", async ({ box }) => {
    const input = 'route: { cluster: a, retry_policy: { retry_on: "aborted,429" } }';
    expect((await box.retryctl('plan --from -', { input })).stderr).toMatch(/'aborted' is unknown.*'429' is a status/);
  });

  test.for([
    ['local', 0],
    ['gateway', 22],
  ])('under %s, a 403 with Retry-After ends in %i', async ([profile, status], { box, defer }) => {
    const { url } = defer(await serve([withHeaders(403, { 'retry-after': '0' }), 200]));
    expect((await box.retryctl(['http', '--profile', profile, ...QUICK, url])).status).toBe(status);
  });

  test('Retry-After may have decimals', () => {
    const waits = ['1.5', '0.0000000019', '2.'].map((value) => retryAfterOf({ 'retry-after': value }, 0));
    expect(waits).toEqual([1_500_000_000n, 1n, 2_000_000_000n]);
  });

  test('a header file is read for each attempt, and a pipe once', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([401, 200]));
    const renew = `--before-retry 'echo Token: new >file'`;
    await box.bash(`echo Token: old >file; retryctl http $QUICK ${renew} -H @file -H @<(echo Other: 1) ${url}`);
    expect(requests.map(({ headers }) => `${headers.token} ${headers.other}`)).toEqual(['old 1', 'new 1']);
  });

  test('a header file that a hook has spoilt ends the retries, and is named', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([401, 200]));
    const result = await box.bash(`echo A: 1 >file; retryctl http $QUICK --before-retry 'rm file' -H @file ${url}`);
    expect([result.status, requests.length]).toEqual([2, 1]);
    expect(result.stderr).toContain('--header @file: cannot read it');
  });

  test('a form is the same on every attempt', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([503, 200]));
    await box.bash(`seq 500000 | tee file | retryctl http $QUICK -F a=@- -F b=1 ${url}`);
    const [first, second] = requests.map(({ headers, body }) => ({ headers, body: String(body) }));
    expect([first.body.includes(box.read('file')), second.body === first.body]).toEqual([true, true]);
    expect(second.headers).toEqual(first.headers);
  });
});

describe.concurrent("curl's habits", () => {
  test.for([
    ['--ntlm', "--ntlm is a flag of curl's that http lacks; to use it, run curl itself: retryctl -- curl --fail ..."],
    ['-sx proxy', "-x is a flag of curl's"],
    ['--retry 3', 'did you mean --max-retry-attempts? Or run curl'],
    ['-b cookies.txt', 'not a file'],
    ['-F a', 'has no ='],
    ['-F a=b;c', 'write name="a;b"'],
    ['-F a=@missing', 'no such file'],
    ['-F a=1 -d b=2', 'cannot be used with'],
    ['-I -d a=1', 'add --get'],
    ['-O', 'name the file with -o'],
    ['-D no/head', 'no such file'],
  ])('%s is refused', async ([args, message], { box, defer }) => {
    const { url, sockets } = defer(await serve([200]));
    expect(await box.retryctl(`http ${args} ${url}`)).toSatisfy(refusal(message));
    expect(sockets.size).toBe(0);
  });

  test.for(['SSL_CERT_FILE', 'CURL_CA_BUNDLE'])('%s names the authorities', async (name, { box, defer }) => {
    const tls = makeCertificate();
    box.write({ 'ca.pem': tls.cert });
    const [secure, plain] = [defer(await serve([200], { tls })), defer(await serve([200]))];
    const withFile = (path, { url }) => box.retryctl(['http', url], { env: { [name]: path } });
    expect([(await withFile('ca.pem', secure)).status, (await withFile('missing', plain)).status]).toEqual([0, 0]);
    expect(await withFile('missing', secure)).toSatisfy(refusal(name));
  });

  test('localhost and its subdomains are loopback in both families', () => {
    const found = [];
    lookupFor('api.localhost')('', { all: true }, (_error, all) => found.push(...all.map(({ address }) => address)));
    expect([found, lookupFor('notlocalhost'), lookupFor('localhost.test')]).toEqual([
      ['127.0.0.1', '::1'],
      undefined,
      undefined,
    ]);
  });

  test('a proxy without a port is on 1080', () => {
    const ports = ['p', 'me:12@p/', 'http://p:80', '[::1]', 'https://p'].map(
      (proxy) => proxyFor(new URL('http://a.test'), { http_proxy: proxy }).port,
    );
    expect(ports).toEqual(['1080', '1080', '', '1080', '']);
  });

  test('-o through a link to /dev/stdout writes to the stream', async ({ box, defer }) => {
    const { url } = defer(await serve([200]));
    await box.bash(`ln -s /dev/stdout link; { echo before; retryctl http -o link ${url}; echo after; } >log`);
    expect(box.lines('log')).toEqual(['before', '200 to request 1', 'after']);
  });

  test('only the last error body is delivered by --fail-with-body', async ({ box, defer }) => {
    const { url } = defer(await serve([503, 503, 503, 500, 503, 200]));
    const script = `for run in 1 2; do retryctl http $QUICK --fail-with-body ${url}; echo $?; done`;
    expect(await box.prints(script)).toBe('500 to request 4\n22\n200 to request 6\n0');
  });

  test('a large upload that is retried takes little memory', async ({ box, defer }) => {
    const sizes = [];
    const count = (request, response) => {
      let size = 0;
      request.on('data', (chunk) => (size += chunk.length));
      request.on('end', () => response.writeHead(sizes.push(size) % 3 === 0 ? 200 : 503).end());
    };
    const { url } = defer(await listen(createServer(count)));
    const hook = `--before-retry 'grep VmHWM /proc/$PPID/status >peak'`;
    await box.bash(`truncate -s 400M file; retryctl http $QUICK ${hook} -F a=@file ${url}`);
    expect(sizes.map((size) => size >> 20)).toEqual([400, 400, 400]);
    expect(Number(/\d+/.exec(box.read('peak'))[0])).toBeLessThan(120_000);
  });
});

describe.concurrent('a Scheduler job', () => {
  const job = (target) => `name: projects/p/locations/l/jobs/sync\nschedule: 0 * * * *\n${target}
retryConfig: { retryCount: 2, minBackoffDuration: 0.001s }`;

  test('is sent as Scheduler sends it', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([500, withHeaders(307, { location: '/moved' }), 200]));
    const headers = '{ User-Agent: mine, X-CloudScheduler: "false", X-Own: "1" }';
    box.write({
      'job.yaml': job(`httpTarget: { uri: "${url}", httpMethod: HTTP_METHOD_UNSPECIFIED, headers: ${headers} }`),
    });
    expect((await box.retryctl('http --from job.yaml')).status).toBe(0);
    const expected = {
      'user-agent': 'Google-Cloud-Scheduler',
      'x-cloudscheduler': 'true',
      'x-cloudscheduler-jobname': 'sync',
      'x-cloudscheduler-scheduletime': expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
      'x-own': '1',
    };
    expect(requests).toMatchObject(
      ['/', '/', '/moved'].map((path) => ({ method: 'POST', url: path, headers: expected })),
    );
    expect([requests[1].headers, 'idempotency-key' in requests[0].headers]).toEqual([requests[0].headers, false]);
  });

  test('on App Engine keeps its path, unless the URL has one', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([200]));
    box.write({ 'job.yaml': job('appEngineHttpTarget: { relativeUri: "/tasks?x=1" }') });
    await box.bash(`retryctl http --from job.yaml ${url}; retryctl http --from job.yaml ${url}/other`);
    expect(requests.map(({ method, url: path }) => `${method} ${path}`)).toEqual(['POST /tasks?x=1', 'POST /other']);
  });

  test.for([
    ['httpTarget: { uri: x }', 180],
    ['httpTarget: { uri: x }\nattemptDeadline: 1800s', 1800],
    ['pubsubTarget: { topicName: x }', null],
  ])('with %j has the deadline %s', async ([target, deadline], { box }) => {
    box.write({ 'job.yaml': job(target) });
    const planned = await box.json('plan --format json --from job.yaml');
    const checked = await box.json('check --format json job.yaml');
    expect([planned, checked.policies[0]].map(({ policy }) => policy.attemptDeadline)).toEqual([deadline, deadline]);
  });

  test('is limited by its deadline alone, which a command does not get', async ({ box, defer }) => {
    const { url } = defer(await serve([() => {}]));
    box.write({
      'job.yaml': job(`httpTarget: { uri: "${url}" }\nattemptDeadline: 1800s`),
      'default.yaml': job('httpTarget: { uri: x }'),
      // Time passes ten thousand times as fast.
      'hurry.cjs': `const [now, later] = [process.hrtime.bigint, setTimeout], start = now();
        process.hrtime.bigint = () => (now() - start) * 10000n;
        globalThis.setTimeout = (callback, ms, ...args) => later(callback, ms / 10000, ...args);`,
    });
    const hurried = 'node -r ./hurry.cjs "$(command -v retryctl)"';
    const { stderr } = await box.bash(
      `${hurried} http --max-attempts 1 --from job.yaml; ${hurried} run --from default.yaml sleep 0.2`,
    );
    expect(stderr).toMatch(/^retryctl: attempt 1 failed \(out of time\).*\n$/);
  });
});
