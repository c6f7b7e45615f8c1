import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { startNginx } from './nginx.mjs';

const COMMANDS = 2000;
const REQUESTS = 5000;
/** A run of `xargs curl` over all the URLs would take minutes, so it gets this share of them, and its time is scaled. */
const XARGS_CURL_SHARE = 0.1;
const EACH = 'retryctl run --each -j 2 --tries 3 --delay 1s --';
const EACH_REQUEST = 'retryctl http --each -j 16 --tries 3 --cacert cert.pem <urls | cat';
const XARGS = 'xargs -P 2 -n 1 /usr/bin/retry --times 3 --delay 1 --';

async function commands(bench) {
  await bench.time(`seq ${COMMANDS} >items`);
  if (await bench.has('/usr/bin/retry', 'Debian')) {
    const compare = (what, script, options) =>
      bench.compare(what, ...[EACH, XARGS].map((tool) => script.replace('TOOL', tool)), options);
    await compare('2,000 of `true`, two at a time / `xargs retry`', 'TOOL true <items', { rounds: 11 });
    await compare('the same with `echo`, to a pipe', 'TOOL echo <items | cat', { rounds: 11 });
    writeFileSync(
      join(bench.cwd, 'flaky'),
      '#!/bin/sh\ncase $1 in *0) [ -e "failed/$1" ] || { : >"failed/$1"; exit 1; } ;; esac\n',
      { mode: 0o755 },
    );
    await compare('the same, with a tenth failing once, and a wait of 1s', 'TOOL ./flaky <items', {
      rounds: 1,
      warmsUp: false,
      before: 'rm -rf failed; mkdir failed',
    });
  }
  if (await bench.has('parallel', 'Debian')) {
    const parallel = 'parallel -j 2 --retries 3 true <items';
    await bench.compare('2,000 of `true` / GNU `parallel --retries`', `${EACH} true <items`, parallel, { rounds: 3 });
  }
}

async function growth(bench) {
  const quick = (count) => `seq ${count} | MEASURED ${EACH} true`;
  const script = "sh -c '[ $1 != 1 ] || sleep 2; head -c 1000000 /dev/zero' sh";
  const large = (count) => `seq ${count} | MEASURED ${EACH.replace('-j 2', '-j 4')} ${script} | cat`;
  for (const [what, make, count] of [
    ['20,000 of `true` / 2,000', quick, COMMANDS],
    ['3,000 outputs of 1 MB behind a slow item / 300', large, 300],
  ]) {
    await bench.compare(what, ...[10 * count, count].map((each) => make(each).replace('MEASURED', '')), { rounds: 1 });
    bench.report('memory for the larger', await bench.peakMemory(make(10 * count)), ' MB');
  }
}

async function requests(bench, what, url, { withXargs }) {
  await bench.time(`seq -f '${url}/small?%g' ${REQUESTS} >urls; sed 's/^/url = /' urls >urls.curl`);
  const curl = 'curl -fsS --retry 2 --cacert cert.pem';
  const parallel = `${curl} --parallel --parallel-immediate --parallel-max 16 -K urls.curl | cat`;
  const xargs = `head -${REQUESTS * XARGS_CURL_SHARE} urls | xargs -P 16 -n 1 ${curl} | cat`;
  const [own, theirs, scaled] = await bench.race([EACH_REQUEST, parallel, ...(withXargs ? [xargs] : [])], {
    rounds: 3,
  });
  if (withXargs) bench.reportRatio(`${what} / \`xargs curl\``, own, scaled / XARGS_CURL_SHARE);
  bench.reportRatio(`${what} / \`curl --parallel\``, own, theirs);
  if (withXargs) bench.report('memory for that', await bench.peakMemory(`MEASURED ${EACH_REQUEST}`), ' MB');
}

const BARE_GETS = `const urls = require('fs').readFileSync(0, 'utf8').trim().split('\\n').values();
  const write = (chunk) => require('fs').writeSync(1, chunk);
  const next = (url = urls.next().value) => url && require('http').get(url, (body) => body.on('data', write).on('end', next));
  for (let job = 0; job < 16; job += 1) next();`;

async function slowRequests(bench, { certificate }) {
  const answer = (_request, response) => setTimeout(() => response.end('ok\n'), 20);
  for (const scheme of ['http', 'https']) {
    const server = scheme === 'http' ? createServer(answer) : createSecureServer(certificate, answer);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const what = `5,000 GETs of 20 ms${scheme === 'https' ? ', with TLS' : ''}`;
    await requests(bench, what, `${scheme}://127.0.0.1:${server.address().port}`, {}).finally(() => server.close());
  }
}

export async function manyCommands(bench) {
  await commands(bench);
  await growth(bench);
}

export async function manyRequests(bench) {
  if (!(await bench.has('nginx', 'Debian')) || !(await bench.has('curl', 'Debian'))) return;
  const nginx = await startNginx(bench);
  try {
    await requests(bench, '5,000 small GETs, 16 at a time', nginx.http1, { withXargs: true });
    const bare = `${bench.script('gets.cjs', BARE_GETS)} <urls | cat`;
    await bench.compare('the same / a Node script that makes them', EACH_REQUEST, bare, { rounds: 5 });
    await requests(bench, 'the same with TLS', nginx.https, { withXargs: true });
    await bench.time('head -c 1000000 /dev/urandom >large');
    const large = `seq 3000 | MEASURED retryctl http --each -j 16 '${nginx.http1}/large?{}' | cat`;
    bench.report('memory for 3,000 bodies of 1 MB', await bench.peakMemory(large), ' MB');
    await slowRequests(bench, nginx);
  } finally {
    await nginx.stop();
  }
}
