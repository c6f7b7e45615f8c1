import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { startGrpcServer } from './support/grpc-server.mjs';
import { reset, serve, withHeaders } from './support/http-servers.ts';
import { test } from './support/sandbox.ts';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const BLOCK = /(?<=^```console\n)[^]*?(?=^```$)/gm;

/** Measured times differ from run to run. */
const withoutMeasurements = (text) =>
  text.replaceAll(
    /(?<=succeeded after |attempts in )[\d.]+m?s|(?<=, with )[^;\n]+(?= left)|(?<="time":)"[^"]+"(?=}$)|(?<="(at|duration)":)0\.\d{4,}/gm,
    '…',
  );

/** The API that the examples call on port 8080. */
function exampleApi() {
  const flaky = [withHeaders(503, {}), reset, withHeaders(200, {}, '{"status": "ok"}\n')];
  const job = ['queued', 'running', 'running', 'running', 'done'];
  const routes = {
    '/jobs/7': (response) => response.end(`{"status": "${job.shift()}"}\n`),
    '/flaky': (response) => flaky.shift()(response),
    '/users/1': withHeaders(200, {}, '{"id": 1}\n'),
    '/users/2': withHeaders(200, {}, '{"id": 2}\n'),
    '/sync': withHeaders(200, {}, 'synced\n'),
  };
  return serve([(response, { url }) => (routes[url] ?? withHeaders(404, {}, '{"error": "no such thing"}'))(response)]);
}

const textOf = (page) => readFileSync(page, 'utf8');
const hasExamples = (page) => textOf(page).includes('```console');

describe.concurrent('docs', () => {
  test.for(PAGES.filter(hasExamples))('the examples in %s are real output', async (page, { box, defer }) => {
    const text = textOf(page);
    cpSync('docs/examples', box.cwd, { recursive: true });
    const portOf = (server) => defer(server).address.split(':')[1];
    const ports = { 8080: portOf(await exampleApi()), 50051: portOf(await startGrpcServer({ failures: [14] })) };
    const outputs = [];
    for (const block of text.match(BLOCK)) {
      let actual = '';
      for (const line of block.match(/^\$ .*/gm)) {
        const command = line
          .slice(2)
          .replaceAll(/localhost(.)(\d+)/g, (_, separator, port) => `127.0.0.1${separator}${ports[port]}`);
        actual += `${line}\n${(await box.bash(`{ ${command}\n} 2>&1`)).stdout.trimEnd()}\n`;
      }
      outputs.push(actual);
    }
    const updated = text.replaceAll(BLOCK, () => outputs.shift());
    if (process.env.UPDATE_DOCS) writeFileSync(page, updated);
    expect(withoutMeasurements(updated)).toBe(withoutMeasurements(textOf(page)));
  });

  test.for(PAGES)('the links in %s lead somewhere', (page) => {
    const isBroken = (link) => {
      const [file, anchor] = link.split('#');
      const path = file ? join(dirname(page), file) : page;
      const anchors = () =>
        textOf(path)
          .match(/(?<=^#+ ).*/gm)
          .map((heading) => heading.toLowerCase().replaceAll(' ', '-'));
      return !existsSync(path) || (anchor !== undefined && !anchors().includes(anchor));
    };
    expect((textOf(page).match(/(?<=]\()[^)]+/g) ?? []).filter(isBroken)).toEqual([]);
  });
});
