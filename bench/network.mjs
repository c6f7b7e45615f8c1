import { startGrpcServer } from '../test/support/grpc-server.mjs';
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
  await bench.time('rm out large');
}

async function grpc(bench) {
  const server = await startGrpcServer({ proto: 'plain.proto' });
  const call = ['-plaintext', '-d', '{"text": "hello"}', server.address, 'test.Echo/Say'];
  const [ours, theirs] = [['retryctl', 'grpc', '--max-retry-attempts', '3'], ['grpcurl']].map((tool) => [
    ...tool,
    ...call,
  ]);
  await bench.compare('a gRPC call by reflection / grpcurl', ours, theirs, { rounds: 50 }).finally(server.stop);
}

export async function network(bench) {
  if ((await bench.has('nginx', 'Debian')) && (await bench.has('curl', 'Debian'))) {
    const nginx = await startNginx(bench);
    await http(bench, nginx).finally(nginx.stop);
  }
  if (await bench.has('grpcurl', 'conda-forge')) await grpc(bench);
}
