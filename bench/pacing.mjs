import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { startNginx } from './nginx.mjs';

const OURS = 'retryctl http -q --each -j 16 --tries 5 <urls';
const PEERS = {
  '`xargs curl`': 'xargs -P 16 -n 1 curl -sf --retry 4 <urls',
  '`curl --parallel`': "sed 's/^/url=/' urls | curl -sf --parallel --parallel-max 16 --retry 4 -K -",
};

/** It can save up a tenth of a second's worth. */
function perSecond(rate, status) {
  const most = Math.max(1, rate / 10);
  let [tokens, last] = [most, 0];
  return ({ now }) => {
    [tokens, last] = [Math.min(most, tokens + (now - last) * rate), now];
    return tokens >= 1 && tokens-- > 0 ? 200 : status;
  };
}

function downAfter(count, seconds) {
  let end;
  return ({ now, accepted }) => (accepted >= count && now < (end ??= now + seconds) ? 503 : 200);
}

function failingAtRandom(share, seed = 11) {
  return () => ((seed = (seed * 16_807) % 2_147_483_647) / 2_147_483_647 < share ? 503 : 200);
}

/** `least` is the time in seconds that the server allows, and `latency` is in milliseconds. */
const SERVERS = [
  { name: '100 a second, 429', items: 1000, least: 10, make: () => perSecond(100, 429) },
  { name: '100 a second, 503', items: 1000, least: 10, make: () => perSecond(100, 503) },
  { name: '10 a second', items: 200, least: 20, make: () => perSecond(10, 429) },
  {
    name: '4 at once',
    items: 600,
    least: 7.5,
    latency: 50,
    make:
      () =>
      ({ serving }) =>
        serving < 4 ? 200 : 503,
  },
  { name: 'down for 20s', items: 2000, least: 22.5, latency: 20, make: () => downAfter(500, 20) },
  { name: '5% fail at random', items: 3000, least: 3.75, latency: 20, make: () => failingAtRandom(0.05) },
];

async function startServer({ make, latency = 0 }) {
  const [decide, state] = [make(), { requests: 0, accepted: 0, serving: 0 }];
  const server = createServer((_request, response) => {
    const status = decide({ ...state, now: performance.now() / 1000 });
    state.requests += 1;
    if (status !== 200) return void response.writeHead(status).end();
    state.accepted += 1;
    state.serving += 1;
    setTimeout(() => [(state.serving -= 1), response.end('ok\n')], latency);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    requests: () => state.requests,
    stop: () => server.close(),
  };
}

/** Each limit has an address of its own. For `limit_conn`, nginx passes requests on to a server that takes 50 ms. */
async function startLimitedNginx(bench, path) {
  const slow = await startServer({ make: () => () => 200, latency: 50 });
  writeFileSync(join(bench.cwd, 'access'), '');
  const nginx = await startNginx(bench, {
    http: 'limit_req_zone $server_addr zone=rate:1m rate=100r/s; limit_conn_zone $server_addr zone=slots:1m;',
    locations: `access_log access; location = /small { limit_req zone=rate; } location = /slow { limit_conn slots 4; proxy_pass ${slow.url}; }`,
  });
  const requests = () => readFileSync(join(bench.cwd, 'access'), 'utf8').split('\n').length - 1;
  return { url: `${nginx.http1}/${path}`, requests, stop: () => [slow.stop(), nginx.stop()][1] };
}

async function measure(bench, { items, start }, command) {
  const server = await start();
  try {
    await bench.time(`seq -f '${server.url}?%g' ${items} >urls`);
    const seconds = (await bench.time(`${command} >bodies || true`)) / 1000;
    const done = readFileSync(join(bench.cwd, 'bodies'), 'utf8').match(/^ok$/gm)?.length ?? 0;
    return { seconds, text: `${seconds.toFixed(1)}s, ${items - done} lost, ${server.requests()} requests` };
  } finally {
    await server.stop();
  }
}

export async function pacing(bench) {
  const servers = SERVERS.map((server) => ({ ...server, start: () => startServer(server) }));
  if (await bench.has('nginx', 'Debian')) {
    servers.push(
      {
        name: "nginx's `limit_req`, 100 a second",
        items: 1000,
        least: 10,
        start: () => startLimitedNginx(bench, 'small'),
      },
      { name: "nginx's `limit_conn`, 4", items: 600, least: 7.5, start: () => startLimitedNginx(bench, 'slow') },
    );
  }
  for (const server of servers) {
    const ours = await measure(bench, server, OURS);
    const details = [ours.text];
    for (const [name, command] of Object.entries(PEERS)) {
      details.push(`${name} ${(await measure(bench, server, command)).text}`);
    }
    bench.report(
      `${server.name}, ${server.items} items / the least possible`,
      ours.seconds / server.least,
      '×',
      details.join('; '),
    );
  }
}
