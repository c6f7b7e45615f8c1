import { once } from 'node:events';
import { createServer } from 'node:http';

const SIZE = 1 << 30;
const HTTP = 'MEASURED retryctl http --max-retry-attempts 1 --min-backoff 0s';
const UPLOADS = {
  '`-F`': `${HTTP} -F file=@upload`,
  '`-T`': `${HTTP} -T upload`,
  '`-T -`, from a pipe': `cat upload | ${HTTP} --max-buffer 2GiB -T -`,
};

/** The server reads each body to its end, and fails the first. */
async function peakMemoryOf(bench, command) {
  const sizes = [];
  const server = createServer((request, response) => {
    let size = 0;
    request.on('data', (chunk) => (size += chunk.length));
    request.on('end', () => response.writeHead(sizes.push(size) === 1 ? 503 : 200).end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/file`;
  const memory = await bench.peakMemory(`${command} ${url}`).finally(() => server.close());
  if (sizes.length !== 2 || sizes.some((size) => size < SIZE)) {
    throw new Error(`${command} sent ${sizes.join(', ')} bytes`);
  }
  return memory;
}

export async function uploads(bench) {
  await bench.time(`truncate -s ${SIZE} upload`);
  for (const [name, command] of Object.entries(UPLOADS)) {
    bench.report(`memory for 1 GB, retried once, with ${name}`, await peakMemoryOf(bench, command), ' MB');
  }
  await bench.time('rm upload');
}
