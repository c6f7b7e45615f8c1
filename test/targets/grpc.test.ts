import descriptor from 'protobufjs/ext/descriptor.js';
import { describe, expect } from 'vitest';
import { RequestJson } from '../../src/targets/grpc/request-json.ts';
import { loadProto, PROTOS, startGrpcServer } from '../support/grpc-server.mjs';
import { makeCertificate, serve } from '../support/http-servers.ts';
import { freePort } from '../support/ports.mjs';
import { QUICK, refusal, test, until } from '../support/sandbox.ts';

const grpc = (address, ...args) => ['grpc', ...QUICK, '--plaintext', ...args, address, 'test.Echo/Say'];
const PROTO = ['--proto', 'test/echo.proto', '--import-path', PROTOS];
const definition = loadProto('test/echo.proto');
const protoset = descriptor.FileDescriptorSet.encode({
  file: definition['test.Note'].fileDescriptorProtos.map((bytes) => descriptor.FileDescriptorProto.decode(bytes)),
}).finish();

const REQUEST = `{"text": "12345678901234567890", "big_number": 9007199254740993, "ids": [18446744073709551615, "2"],
  "blob": "_-8=", "mood": 1, "parts": {"a": {"serialNumber": -9007199254740993}}, "took": "1.5s",
  "extra": {"n": 10000000000000000, "list": [null, "x"]},
  "packed": {"@type": "type.googleapis.com/test.Part", "serial_number": 9007199254740995}}`;
const RESPONSE = {
  text: '12345678901234567890',
  bigNumber: '9007199254740993',
  ids: ['18446744073709551615', '2'],
  blob: '/+8=',
  mood: 'GLAD',
  parts: { a: { serialNumber: '-9007199254740993' } },
  took: '1.500s',
  extra: { n: 1e16, list: [null, 'x'] },
  packed: { '@type': 'type.googleapis.com/test.Part', serialNumber: '9007199254740995' },
};

const replying = (message) => (response) => {
  response.addTrailers({ 'grpc-status': 0 });
  response.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
};

describe.concurrent('grpc', () => {
  test.for([
    ['reflection v1', ['v1'], []],
    ['reflection v1alpha', ['v1alpha'], []],
    ['--proto', [], PROTO],
    ['--protoset', [], ['--protoset', 'set.pb']],
  ])('JSON goes in and out exactly, with the schema from %s', async ([, reflection, flags], { box, defer }) => {
    box.write({ 'set.pb': protoset });
    const server = defer(await startGrpcServer({ reflection, failures: [14, 8] }));
    const { stdout, stderr } = await box.retryctl(grpc(server.address, ...flags, '-d', '@'), {
      input: `\ufeff${REQUEST}`,
    });
    expect(stdout ? JSON.parse(stdout) : stderr).toEqual(RESPONSE);
    expect(server.calls.map(({ request }) => request.big_number)).toEqual(Array(3).fill('9007199254740993'));
  });

  test('--token-command runs again after UNAUTHENTICATED', async ({ box, defer }) => {
    const { address, calls } = defer(await startGrpcServer({ failures: [16] }));
    const { status } = await box.retryctl(grpc(address, '--token-command', 'echo >>runs; echo t$(wc -l <runs)'));
    expect([status, ...calls.map(({ metadata }) => metadata.authorization)]).toEqual([0, 'Bearer t1', 'Bearer t2']);
  });

  test('a failure exits with 64 + its code, and shows its message', async ({ box, defer }) => {
    const server = defer(await startGrpcServer({ failures: [14, 5] }));
    const result = await box.retryctl(grpc(server.address, '--profile', 'gateway', '--events', 'events'));
    expect(result).toMatchObject({ status: 69, stdout: '', stderr: expect.stringContaining('NOT_FOUND: failure 2') });
    expect(box.events().map(({ outcome }) => outcome)).toEqual(['unavailable', 'not-found']);
  });

  test("metadata and the deadline reach the server, and grpcurl's single dashes work", async ({ box, defer }) => {
    const { address, calls } = defer(await startGrpcServer());
    const result = await box.retryctl([
      'grpc',
      '-plaintext',
      '-H',
      'X-Team: a',
      '--attempt-deadline',
      '1h',
      address,
      'test.Echo.Say',
    ]);
    expect(result).toMatchObject({ status: 0, stdout: '{}\n', stderr: '' });
    expect(calls[0].metadata['x-team']).toBe('a');
    expect(Math.round((calls[0].deadline - Date.now()) / 3_600_000)).toBe(1);
  });

  test('reflection is retried like the call, until the server is up', async ({ box, defer }) => {
    const port = await freePort();
    const run = box.start('retryctl', grpc(`127.0.0.1:${port}`, '--profile=local', '--max-retry-attempts=unlimited'));
    await until(() => run.output.stderr.includes('connection refused'));
    const { calls } = defer(await startGrpcServer({ port }));
    expect([(await run.done).stdout, calls.length]).toEqual(['{}\n', 1]);
  });

  test('TLS is verified, and a certificate that fails is not tried again', async ({ box, defer }) => {
    const tls = makeCertificate();
    box.write({ 'ca.pem': tls.cert });
    const { address } = defer(await startGrpcServer({ tls }));
    const call = (...flags) => box.retryctl(['grpc', ...QUICK, ...flags, address, 'test.Echo/Say']);
    expect([(await call('--cacert', 'ca.pem')).status, (await call('-insecure')).status]).toEqual([0, 0]);
    expect((await call('--events', 'events')).status).toBe(78);
    expect(box.events()).toMatchObject([{ stop: 'not-retryable' }]);
  });

  test('TLS to a plaintext server suggests --plaintext', async ({ box, defer }) => {
    const { address } = defer(await startGrpcServer());
    expect((await box.retryctl(['grpc', address, 'test.Echo/Say'])).stderr).toContain('--plaintext');
  });

  test.for([
    ['test.Echo/Say', ['-d', '{"txt": "a"}'], 'txt'],
    ['test.Echo/Say', ['-d', '{"mood": "SAD"}'], 'SAD'],
    ['test.Echo/Say', ['-d', '{"bigNumber": 9223372036854775808}'], 'out of range'],
    ['test.Echo/Say', ['-d', '{text: 1}'], 'not JSON'],
    ['test.Echo/Listen', [], 'streaming'],
    ['test.Echo/Sey', PROTO, 'did you mean Say?'],
    ['test.Eco/Say', PROTO, 'did you mean test.Echo?'],
    ['test.Eco/Say', [], 'knows no service'],
    ['Say', [], 'package.Service/Method'],
    ['test.Echo/Say', ['--proto', `${PROTOS}/test/echo.proto`], '--import-path'],
    ['test.Echo/Say', ['--protoset', `${PROTOS}/test/echo.proto`], '--protoset'],
  ])('%s %j is refused before the call', async ([method, flags, message], { box, defer }) => {
    const { address, calls } = defer(await startGrpcServer());
    expect(await box.retryctl(['grpc', ...QUICK, '--plaintext', ...flags, address, method])).toSatisfy(
      refusal(message),
    );
    expect(calls).toEqual([]);
  });

  test('a server without reflection needs a schema', async ({ box, defer }) => {
    expect(await box.retryctl(grpc(defer(await startGrpcServer({ reflection: [] })).address))).toSatisfy(
      refusal('--proto'),
    );
  });

  test('a .proto file as Windows saves it', async ({ box, defer }) => {
    const lines = [
      '\ufeffsyntax = "proto3"; // a comment',
      'package test;',
      'import "google/protobuf/descriptor.proto";',
      'message N { string text = 1; }',
      'service Echo { rpc Say(N) returns (N); }',
    ];
    box.write({ 'a.proto': lines.join('\r\n') });
    expect(
      await box.json(grpc(defer(await startGrpcServer()).address, '--proto', 'a.proto', '-d', '{"text": "é"}')),
    ).toEqual({ text: 'é' });
  });

  test('an Any of a type that the schema lacks keeps its bytes', async ({ box, defer }) => {
    const message = definition['test.Echo'].Say.responseSerialize({
      packed: { type_url: 'x/other.Thing', value: Buffer.from([8, 1]) },
    });
    const { address } = defer(await serve([replying(message)], { h2: true }));
    expect(await box.json(grpc(address, ...PROTO))).toEqual({ packed: { '@type': 'x/other.Thing', '@value': 'CAE=' } });
  });

  test('the server is asked once for a type that many Any fields name', () => {
    const items = Array.from({ length: 3 }, () => ({ inner: { '@type': 'type.googleapis.com/test.Part' } }));
    expect([...new RequestJson(JSON.stringify({ items })).packedTypes]).toEqual(['test.Part']);
  });

  test('a request nested too deeply to read is bad input', async ({ box }) => {
    const input = `{"extra": ${'{"a":'.repeat(100_000)}1${'}'.repeat(100_001)}`;
    const result = await box.retryctl(grpc(`127.0.0.1:${await freePort()}`, ...PROTO, '-d', '@'), { input });
    expect(result).toSatisfy(refusal('does not fit test.Note'));
  });

  test('a call that succeeded is not repeated because its answer cannot be read', async ({ box, defer }) => {
    const { address, requests } = defer(await serve([replying(Buffer.from([10, 99]))], { h2: true }));
    expect([(await box.retryctl(grpc(address, ...PROTO))).status, requests.length]).toEqual([77, 1]);
  });
});
