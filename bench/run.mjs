// Usage: npm run bench [-- SUITE...]. docs/performance.md gives the method.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { check } from './check.mjs';
import { manyCommands, manyRequests } from './items.mjs';
import { limits } from './limits.mjs';
import { Bench } from './measure.mjs';
import { network } from './network.mjs';
import { openPort } from './open-port.mjs';
import { pacing } from './pacing.mjs';
import { results } from './results.mjs';
import { startup } from './startup.mjs';
import { streams } from './streams.mjs';
import { uploads } from './uploads.mjs';
import { waits } from './waits.mjs';

const SUITES = {
  startup,
  'open-port': openPort,
  streams,
  waits,
  network,
  uploads,
  commands: manyCommands,
  requests: manyRequests,
  results,
  pacing,
  check,
  limits,
};
const NPM_PEERS = ['immo@0.1.1', '@bpinternal/retry-cli@0.1.1', 'wait-on@9.5.1'];

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
if (!names.every((name) => name in SUITES)) throw new Error(`the suites are ${Object.keys(SUITES).join(', ')}`);

const folder = mkdtempSync(join(tmpdir(), 'retryctl-bench-'));
try {
  const npm = (cwd, ...args) =>
    execFileSync('npm', [...args, '--silent', '--ignore-scripts', '--no-audit'], { cwd, encoding: 'utf8' });
  const tarball = npm('.', 'pack', '--pack-destination', folder).trim().split('\n').at(-1);
  writeFileSync(join(folder, 'package.json'), '{}');
  npm(folder, 'install', `./${tarball}`, ...NPM_PEERS);

  // Nothing else is passed on: NODE_EXTRA_CA_CERTS alone can add 40ms to every start of Node, and hide the differences.
  const bench = new Bench(folder, {
    PATH: [`${folder}/node_modules/.bin`, process.env.BENCH_NODE_FOLDER ?? [], process.env.PATH].flat().join(':'),
    TMPDIR: folder,
    HOME: folder,
  });
  console.log(
    `Node ${execFileSync('node', ['-v'], { env: bench.env, encoding: 'utf8' }).trim()}, ${cpus().length} × ${cpus()[0].model}\n`,
  );
  console.log('| What | Figure | Medians |\n| --- | --- | --- |');
  for (const name of names) await SUITES[name](bench);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
