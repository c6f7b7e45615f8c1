import { once } from 'node:events';
import { createServer } from 'node:net';

export async function openPort(bench) {
  const server = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const connectOnly = bench.script(
    'connect.cjs',
    `const socket = require('net').connect(${port}, '127.0.0.1', () => socket.destroy());`,
  );
  const commands = [['retryctl', 'wait', `127.0.0.1:${port}`], [connectOnly], ['wait-on', `tcp:127.0.0.1:${port}`]];
  const [ours, floor, waitOn] = await bench.race(commands, { rounds: 100 }).finally(() => server.close());
  bench.reportRatio('`wait` on an open port / a Node script that connects', ours, floor);
  bench.reportRatio('`wait` on an open port / wait-on', ours, waitOn);
}
