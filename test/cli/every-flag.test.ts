// Each flag has a row, whose result shows with the flag and not without it. So none can come loose unnoticed.
import { cpSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { longName } from '../../src/cli/flags/flag.ts';
import { loadSubcommands } from '../../src/cli/subcommands.ts';
import { PROTOS, startGrpcServer } from '../support/grpc-server.mjs';
import { makeCertificate, serve, serveRaw } from '../support/http-servers.ts';
import { Sandbox, test } from '../support/sandbox.ts';

const SUBCOMMANDS = await loadSubcommands();
const JSON_PLAN = 'plan --format json';
const RUN = 'run $QUICK';
const ECHO = '$GRPC test.Echo/Say';

/** The flag stands in «», and `only` marks a row that would wait for minutes without it, or whose flag does nothing. */
const ROWS = [
  [`${JSON_PLAN} «--max-retry-attempts 2»`, '"totalRetries":2'],
  [`${JSON_PLAN} «--max-retry-duration 20s»`, '"totalRetries":2'],
  [`${JSON_PLAN} «--min-backoff 7s»`, '"minBackoff":7'],
  [`${JSON_PLAN} «--max-backoff 7s»`, '"maxBackoff":7'],
  [`${JSON_PLAN} «--max-doublings 7»`, '"maxDoublings":7'],
  [`${JSON_PLAN} «--tries 8»`, '"totalRetries":7'],
  [`${JSON_PLAN} «--delay 7s»`, '"delays":[7]'],
  [`${JSON_PLAN} «--multiplier 7»`, '"multiplier":7'],
  [`${JSON_PLAN} «--profile tasks»`, '"totalRetries":99'],
  [`${JSON_PLAN} «--max-attempts 3»`, '"totalRetries":2'],
  [`${JSON_PLAN} «--linear-step 7s»`, '"linearStep":7'],
  [`${JSON_PLAN} «--jitter equal»`, '"jitter":"equal"'],
  ['plan --profile gateway --format delays «--seed 1»', /^0\.0\d{6}/],
  [`${JSON_PLAN} «--attempt-deadline 70s»`, '"attemptDeadline":70'],
  [`${JSON_PLAN} «--timeout 7s»`, '"timeout":7'],
  [`${JSON_PLAN} «--from job.yaml»`, '"totalRetries":4'],
  [`${JSON_PLAN} --from infra/deploy.sh «--name backup»`, '"totalRetries":3'],
  [`${JSON_PLAN} «--attempt-duration 7s»`, '"totalTime":7'],
  [`${JSON_PLAN} «--outcomes 200»`, '"stop":"succeeded"'],
  [`${JSON_PLAN} «--retry-on reset»`, '"retryOn":["reset"]'],
  [`${JSON_PLAN} --profile gateway «--retry-status-codes 418»`, '[418]'],
  [`${JSON_PLAN} $QUICK «--start 2030-01-01»`, '"time":"2030-01-01'],
  [`${JSON_PLAN} «--schedule '0 * * * *'»`, '"skippedRuns":0'],
  [`${JSON_PLAN} $QUICK --start 2030-01-01 «--time-zone Asia/Tokyo»`, '2029-12-31T15'],
  [`${JSON_PLAN} «--flags-file team.yaml»`, '"totalRetries":4'],
  [`${JSON_PLAN} «--cover 20m»`, '"solved"'],
  [`${JSON_PLAN} $QUICK «--clients 7»`, '"peak":7'],
  [`${JSON_PLAN} «--failure-rate 25%»`, '"success":0.75'],
  ['plan «--format csv»', 'retry,wait'],
  [`${JSON_PLAN} $QUICK «--limit 1»`, '"truncated":true'],

  ['run «--each» echo <<<item', 'item'],
  ['run --each «--null» printf [%s] <<<item', '[item\n]'],
  ['run --each «--jobs 2» --shell "touch \\$1; until [ -e b ]; do sleep 0.01; done" <<<$\'a\\nb\'', 'exit 0', 'only'],
  ['run --each «--rate 1/d» --tries 2 --delay 0 --timeout 1s false <<<item', 'the timeout of 1s'],
  [
    'run --each -j 2 «--unordered» --shell "[ \\$1 = b ] || until [ -s o ]; do sleep 0.01; done; echo \\$1" <<<$\'a\\nb\' >o; cat o',
    'b\na',
    'only',
  ],
  ['run --each «--results -» echo <<<item', '"item":"item"'],
  ['run --each «--items json» echo {.a} <<<\'{"a":7}\'', /^7$/m],
  ['run --each «--max-failures 1» false < <(seq 9)', 'stopped early'],
  ['run --each «--failed-items /dev/stdout» false <<<item', /^item$/m],
  [`grpc --plaintext «--verbose» ${ECHO}`, '> POST /test.Echo/Say'],
  ['http «--each» $HTTP/{} <<<item', 'GET /item'],
  [`${RUN} «--retry-on 9» false`, 'not among those'],
  [`${RUN} «--retry-on-output busy» false`, 'not among those'],
  [`${RUN} «--stop-on 1» false`, 'not among those'],
  [`${RUN} «--stop-on-output try» fails 9`, 'a line matches'],
  [`${RUN} «--until-status 1» false`, 'exit 0'],
  [`${RUN} «--until-output 'try 2'» fails 0`, /^try 2/m],
  [`${RUN} «--until-json a=1» echo {}`, 'saw nothing at that path'],
  [`${RUN} «--fail-on-output try» fails 0`, 'a line matches'],
  [`${RUN} --until-json a «--stop-on-json b» echo '{"b": 1}'`, 'it matches --stop-on-json b'],
  ['http $QUICK --until-output never -d a «--idempotent» $HTTP', 'after 4 attempts'],
  ['http «--skip-existing» -o job.yaml $HTTP/busy', 'exit 0'],
  ['http --each -O «--clobber» $HTTP/{} <<<job.yaml', 'exit 0'],
  ['http «--until-status 503» $HTTP/busy', 'exit 0'],
  [`${JSON_PLAN} --outcomes 404 «--until-status 404»`, '"stop":"succeeded"'],
  ["run «--shell 'echo $((6 * 7))'»", '42'],
  ['run «--idle-timeout 1ms» sleep 999', 'no output for 1ms', 'only'],
  ['run --idle-timeout 1ms --kill-after 1h «--signal KILL» env --ignore-signal sleep 999', 'exit 124', 'only'],
  ['run «--kill-after 1ms» --shell \'trap "" TERM; kill $PPID; sleep 999\'', 'killed by SIGKILL', 'only'],
  ['run «--no-stdin» wc -c <job.yaml', /^0\n/],
  [`${RUN} «--stdout live» fails 1`, /^try 1/],
  [`${RUN} «--failed-stdout kept» fails 1; cat kept`, /^try 1/m],
  ['run «--label nightly» false', '[nightly]'],
  ['run «--quiet» false', /^exit 1\n$/],
  ['run «--events log» true; cat log', '"stop":"succeeded"'],
  [`${RUN} «--before-retry 'echo hooked'» false`, 'hooked'],
  ["run «--schedule '0 0 1 1 *'» true 2>log & until grep . log; do sleep 0.02; done; kill $!", 'next run at', 'only'],
  [`${RUN} «--max-buffer 1» fails 1`, 'passed --max-buffer'],

  ['http $QUICK «--retry-on reset» $HTTP/busy', 'not among those'],
  ['http --profile gateway «--retry-status-codes 503» $HTTP/busy', 'attempt 2'],
  ['http $QUICK «--max-retry-after 1ms» $HTTP/later', 'Retry-After asks for more', 'only'],
  ['http «--request PATCH» $HTTP', 'PATCH /'],
  ['http «--data a=1» $HTTP', 'body a=1'],
  ['http «--data-binary @infra/main.tf» $HTTP', 'body variable'],
  ['http «--data-raw @a» $HTTP', 'body @a'],
  ['http «--json 1» $HTTP', 'content-type: application/json'],
  ['http «--user a:b» $HTTP', 'Basic YTpi'],
  ['http «--output saved» $HTTP >/dev/null; cat saved', 'GET /'],
  ['http «--location» $HTTP/moved', 'GET /'],
  ['http «--compressed» $HTTP', 'accept-encoding: gzip'],
  ['http «--http2» $HTTP2', 'GET / 2.0'],
  ['http «--http2-prior-knowledge» $HTTP2', 'GET / 2.0'],
  ["http «--header 'X-A: b'» $HTTP", 'x-a: b'],
  ['http «--insecure» $HTTPS', 'GET /'],
  ["http -v «--token-command 'echo t'» $HTTP", 'Authorization: '],
  ['http «--cacert cert.pem» $HTTPS', 'GET /'],
  ['http -k «--cert both.pem» $HTTPS', 'client test'],
  ['http -k --cert cert.pem «--key key.pem» $HTTPS', 'client test'],
  ['http «--connect-timeout 1ms» https://$SILENT', 'no connection to 127.0.0.1', 'only'],
  ['http «--read-timeout 1ms» $SILENT', 'silent for 1ms', 'only'],
  ['http «--url $HTTP»', 'GET /'],
  ["http «--data-urlencode 'a=b c'» $HTTP", 'body a=b+c'],
  ['http «--get» -d a=1 $HTTP', 'GET /?a=1'],
  ['http «--form a=1» $HTTP', 'name="a"'],
  ['http «--upload-file job.yaml» $HTTP', 'PUT /job.yaml'],
  ['http «--head» $HTTP', /^HTTP.1.1 200/],
  ['http «--cookie a=1» $HTTP', 'cookie: a=1'],
  ['http «--user-agent me» $HTTP', 'user-agent: me'],
  ['http «--referer here» $HTTP', 'referer: here'],
  ['http «--remote-name» $HTTP/saved >/dev/null; cat saved', 'GET /saved'],
  ['http «--include» $HTTP', /^HTTP.1.1 200/],
  ['http «--dump-header saved» $HTTP; cat saved', 'HTTP/1.1 200'],
  ['http «--fail-with-body» -o saved $HTTP/busy; ls', 'saved'],
  ['http «--verbose» $HTTP', '< HTTP/1.1 200'],
  ['http «--unix-socket missing» $HTTP', 'cannot connect to missing'],
  ['http «--globoff» $HTTP', 'GET /', 'only'],
  ['http «--fail» $HTTP', 'GET /', 'only'],
  ['http «--silent» $HTTP', 'GET /', 'only'],
  ['http «--show-error» $HTTP', 'GET /', 'only'],
  ['http «--uri $HTTP»', 'POST /'],
  ['http «--http-method put» $HTTP', 'PUT /'],
  ['http «--headers X-A=b» $HTTP', 'x-a: b'],
  ['http «--message-body hi» $HTTP', 'body hi'],
  ['http «--message-body-from-file infra/main.tf» $HTTP', 'body variable'],

  [`grpc --plaintext «--data '{"text": "hi"}'» ${ECHO}`, '"text": "hi"'],
  [`grpc --plaintext «--proto missing.proto» ${ECHO}`, 'cannot find missing.proto'],
  [`grpc --plaintext --proto test/echo.proto «--import-path protos» ${ECHO}`, 'exit 0'],
  [`grpc --plaintext «--protoset job.yaml» ${ECHO}`, '--protoset job.yaml'],
  [`grpc «--plaintext» ${ECHO}`, 'exit 0'],
  ['grpc --plaintext «--unix» missing a.B/C', 'cannot connect to missing'],
  ["grpc --plaintext «--authority 'a\nb'» $GRPC a.B/C", 'line break'],
  ['grpc «--connect-timeout 1ms» $SILENT a.B/C', 'no connection to 127.0.0.1', 'only'],
  ['grpc --plaintext «--read-timeout 1ms» $SILENT a.B/C', 'silent for 1ms', 'only'],

  ['wait --tries 1 «--until-status 503» $HTTP/busy', 'exit 0'],
  ['wait --tries 1 «--location» $HTTP/moved', 'exit 0'],
  ['wait --tries 1 «--insecure» $HTTPS', 'exit 0'],

  ['check «--strict» infra/main.tf', 'exit 1'],
  ['check «--fail-on count-is-no-ceiling» infra/main.tf', 'exit 1'],
  ['check --strict «--ignore count-is-no-ceiling» infra/main.tf', 'exit 0'],
  ['check «--exclude deploy.sh» infra', 'exit 0'],
  ['check «--allow-empty» flaky', 'exit 0'],
  ['check «--list-rules»', 'skipped-runs'],
  ["check «--verbose» - <<<'retryCount: 0'", 'note [no-retries]'],
  ['check «--format json» job.yaml', '"policies"'],
  ["check «--profile tasks» - <<<'maxDoublings: 2'", / tasks +99/],
];

const flagIn = (row) => /«(--[\w-]+)/.exec(row)[1];
const certificate = makeCertificate();
const servers = [];
const env = {};

function answer(response, { method, url, httpVersion, headers, socket }, body) {
  if (url === '/busy') return response.writeHead(503).end();
  if (url === '/later') return response.writeHead(503, { 'retry-after': '200' }).end();
  if (url === '/moved') return response.writeHead(302, { location: '/' }).end();
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const client = socket.getPeerCertificate?.().subject?.CN;
  return response.end([`${method} ${url} ${httpVersion}`, ...lines, `client ${client}`, `body ${body}`].join('\n'));
}

beforeAll(async () => {
  const tls = { ...certificate, requestCert: true, rejectUnauthorized: false };
  const started = {
    HTTP: await serve([answer]),
    HTTP2: await serve([answer], { h2: true }),
    HTTPS: await serve([answer], { tls }),
    SILENT: await serveRaw(() => {}),
    GRPC: await startGrpcServer({ reflection: ['v1'] }),
  };
  for (const [name, server] of Object.entries(started)) {
    env[name] = name.startsWith('HTTP') ? server.url : server.address;
  }
  servers.push(...Object.values(started));
});
afterAll(() => servers.forEach((server) => server.stop()));

async function resultOf(words) {
  const box = new Sandbox();
  cpSync('docs/examples', box.cwd, { recursive: true });
  cpSync(PROTOS, `${box.cwd}/protos`, { recursive: true });
  const { cert, key } = certificate;
  box.write({ 'cert.pem': cert, 'key.pem': key, 'both.pem': Buffer.concat([cert, key]) });
  const { stdout, stderr } = await box.bash(`retryctl ${words}; echo "exit $?"`, { env });
  box.remove();
  return stdout + stderr;
}

test('every flag has a row', () => {
  const hasRow = (flag) =>
    SUBCOMMANDS.some(({ name, flags }) =>
      Object.entries(flags).some(
        ([key, same]) =>
          same.read === flag.read && ROWS.some(([row]) => row.startsWith(`${name} `) && flagIn(row) === longName(key)),
      ),
    );
  const untested = SUBCOMMANDS.flatMap(({ name, flags }) =>
    Object.entries(flags).flatMap(([key, flag]) => (hasRow(flag) ? [] : `${name} ${longName(key)}`)),
  );
  expect(untested).toEqual([]);
});

describe.concurrent('a flag takes effect', () => {
  test.for(ROWS)('%s', async ([row, result, only]) => {
    expect(await resultOf(row.replaceAll(/[«»]/g, ''))).toMatch(result);
    expect(only ?? (await resultOf(row.replace(/«.*»/, '')))).not.toMatch(result);
  });
});

test('what a flag excludes, replaces or needs is a flag', () => {
  const declared = SUBCOMMANDS.flatMap(({ flags }) => Object.entries(flags));
  const named = declared.flatMap(([, { excludes = [], replaces = [], needs = [] }]) => [
    ...excludes,
    ...replaces,
    ...needs,
  ]);
  const known = new Set(['operands', ...declared.map(([name]) => name)]);
  expect(named).toContain('stdout=live');
  expect(named.filter((term) => !known.has(term.split('=')[0]))).toEqual([]);
});
