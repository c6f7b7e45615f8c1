// V8 caches only the functions that have run, so the build runs each subcommand once and saves what was compiled.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttp1Server } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';

const FILES = {
  'save-caches.cjs': `const dist = ${JSON.stringify(resolve('dist'))};
    const { uncached } = require(dist + '/load.js');
    const { serializeCache } = require(dist + '/write-cache.js');
    process.on('exit', () => {
      for (const [name, script] of uncached) require('fs').writeFileSync(dist + '/cache/' + name, serializeCache(name, script));
    });`,
  'job.yaml':
    "---\nschedule: '0 * * * *'\ntimeZone: Europe/Berlin\nhttpTarget: { uri: x }\nretryConfig:\n  retryCount: 2\n  maxBackoffDuration: 9s\nx:\n  - y\n",
  'queue.json': '{ "retryConfig": { "maxAttempts": 3, "minBackoff": "1s" } }',
  'main.tf':
    'locals { n = 3 }\nresource "google_cloud_tasks_queue" "q" {\nname = "q"\nretry_config {\nmax_attempts = local.n\n}\n}\n',
  'deploy.md': '# Deploy\n\nRun:\n\n```sh\nN=3\ngcloud tasks queues create q --max-attempts="${N:-2}"\n```\n',
  'ci.yml': 'jobs:\n  a:\n    runs-on: a\n    steps:\n    - run: |\n        gcloud tasks queues create q\n',
  Makefile: 'N = 3\na:\n\tgcloud tasks queues create q --max-attempts=$(N)\n',
};

async function listen(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

const PROTO = 'syntax = "proto3"; package a; message M { string text = 1; } service S { rpc Get(M) returns (M); }';

/** A call gets an empty message, and a question about the schema gets all of it. */
function answerGrpc({ url }, response) {
  const files = descriptor.FileDescriptorSet.encode(protobuf.parse(PROTO).root.toDescriptor('proto3')).finish();
  const message = url.includes('Reflection')
    ? protobuf.Writer.create().uint32(0x22).bytes(files).finish()
    : Buffer.alloc(0);
  const head = Buffer.alloc(5);
  head.writeUInt32BE(message.length, 1);
  response.addTrailers({ 'grpc-status': '0' });
  response.end(Buffer.concat([head, message]));
}

export async function writeCodeCaches() {
  const http = await listen(createHttp1Server((_request, response) => response.end('ok')));
  const grpc = await listen(createHttp2Server(answerGrpc));
  const commands = [
    'check job.yaml queue.json main.tf deploy.md ci.yml Makefile',
    'plan --max-retry-attempts 5 --max-retry-duration 1d --min-backoff 1s',
    'run --max-retry-attempts 1 --min-backoff 1s -- true',
    `http --max-retry-attempts 1 http://${http}/`,
    `grpc --plaintext -d {"text":"a"} ${grpc} a.S/Get`,
    `wait ${http}`,
    'completion bash',
    'help',
  ];
  mkdirSync('dist/cache');
  const cwd = mkdtempSync(join(tmpdir(), 'retryctl-build-'));
  try {
    for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
    for (const command of commands) {
      const args = ['--require', './save-caches.cjs', resolve('bin/retryctl.js'), ...command.split(' ')];
      const running = promisify(execFile)(process.execPath, args, { cwd, env: { PATH: process.env.PATH } });
      running.child.stdin.on('error', () => {}).end('a\nb\n');
      await running;
    }
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
