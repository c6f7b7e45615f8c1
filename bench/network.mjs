import { PROTOS, startGrpcServer } from '../test/support/grpc-server.mjs';
import { startNginx } from './nginx.mjs';

const HTTP = ['retryctl', 'http', '--max-retry-attempts', '3'];

async function http(bench, { http1, http2 }) {
  await bench.time('head -c 512M /dev/urandom >large; sync');
  const bare = bench.script(
    'get.cjs',
    "require('http').get(process.argv[2], (response) => response.pipe(process.stdout));",
  );
  const small = `${http1}/small`;
  await bench.compare('one small request / a Node script that makes it', [...HTTP, small], [bare, small], {
    rounds: 100,
  });
  await bench.compare('one small request / curl', [...HTTP, small], ['curl', '-fsS', small], {
    rounds: 100,
  });

  for (const [name, flags] of Object.entries({
    'HTTP/1.1': [`${http1}/large`],
    'HTTP/2': ['--http2-prior-knowledge', `${http2}/large`],
  })) {
    const [ours, curl] = [HTTP, ['curl', '-fsS']].map((tool) => [...tool, '-o', 'out', ...flags]);
    await bench.compare(`512 MB to a file over ${name} / curl`, ours, curl, {
      rounds: 7,
      before: 'rm -f out',
    });
    bench.report('memory for that', await bench.peakMemory(`MEASURED ${ours.join(' ')} && cmp out large`), ' MB');
  }
  const toPipe = [HTTP.join(' '), 'curl -fsS'].map((tool) => `${tool} ${http1}/large | cat`);
  await bench.compare('512 MB, held, to a pipe / curl, which holds nothing', ...toPipe, { rounds: 7 });
  await bench.time('rm out large');
}

const BARE_CALL = `const headers = { ':method': 'POST', ':path': '/test.Echo/Say', 'content-type': 'application/grpc', te: 'trailers' };
  require('http2').connect('http://' + process.argv[2]).request(headers).end(Buffer.alloc(5)).resume().on('close', process.exit);`;

async function grpc(bench, address) {
  const callsWith = (...flags) =>
    [['retryctl', 'grpc', '--max-retry-attempts', '3'], ['grpcurl']].map((tool) => [
      ...tool,
      '-plaintext',
      ...flags,
      address,
      'test.Echo/Say',
    ]);
  const small = [...callsWith('-d', '{"text": "hello"}'), [bench.script('call.cjs', BARE_CALL), address]];
  const [ours, grpcurl, bare] = await bench.race(small, { rounds: 50 });
  bench.reportRatio('a gRPC call by reflection / grpcurl', ours, grpcurl);
  bench.reportRatio('the same / a Node script that sends ready-made bytes', ours, bare);

  const rows = Array.from({ length: 60_000 }, (_, n) => ({
    id: `${1e12 + n}`,
    name: `row ${n}`,
    share: n / 8,
    tags: ['a', 'b'],
  }));
  await bench.compare(
    '60,000 rows in and out / grpcurl',
    ...callsWith('-import-path', PROTOS, '-proto', 'plain.proto', '-d', '@'),
    {
      rounds: 5,
      input: JSON.stringify({ rows }),
    },
  );
}

export async function network(bench) {
  if ((await bench.has('nginx', 'Debian')) && (await bench.has('curl', 'Debian'))) {
    const nginx = await startNginx(bench);
    await http(bench, nginx).finally(nginx.stop);
  }
  if (await bench.has('grpcurl', 'conda-forge')) {
    const server = await startGrpcServer({ proto: 'plain.proto' });
    await grpc(bench, server.address).finally(server.stop);
  }
}
