import { once } from 'node:events';
import { Socket } from 'node:net';
import { expect, test, vi } from 'vitest';
import { IdleSockets } from '../../src/transport/idle-sockets.ts';

/** Idle sockets on a clock that moves only by `pass`. */
function onPretendClock(onTestFinished) {
  let now = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => spy.mockRestore());
  const sockets = new IdleSockets(4);
  function put() {
    const socket = new Socket();
    sockets.put('server', socket, false);
    return socket;
  }
  return { put, take: () => sockets.take('server'), pass: (milliseconds) => (now += milliseconds) };
}

test('a socket that the server did not promise to keep is used again only after a while', async ({
  onTestFinished,
}) => {
  const { put, take, pass } = onPretendClock(onTestFinished);
  const socket = put();
  pass(50);
  expect(await take()).toBeUndefined();
  pass(100);
  expect(await take()).toBe(socket);
});

test('after one hang-up, a socket whose own is late is not used', async ({ onTestFinished }) => {
  const { put, take, pass } = onPretendClock(onTestFinished);
  const [first] = [put(), put()];
  first.push(null);
  await once(first, 'end');
  pass(500);
  expect(await take()).toBeUndefined();
});
