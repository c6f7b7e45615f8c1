// Bundles src/ into dist/. Each large library is a chunk, loaded on first use.
import { isAscii } from 'node:buffer';
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { deferBuiltins, escapeNonAscii, serve, transformSources, useChunks } from './bundling.mjs';
import { writeCodeCaches } from './code-cache.mjs';
import { writeManPage } from './man-page.mjs';
import { writeNotices } from './notices.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const MAIN = './src/cli/main.ts';
const SUBCOMMANDS = readdirSync('src/cli/commands').map((file) => basename(file, '.ts'));
/** The imports that each chunk serves. */
const CHUNKS = {
  colour: ['chalk'],
  cron: ['croner'],
  csv: ['papaparse'],
  decoding: ['@exodus/bytes/encoding-lite.js'],
  ignore: ['ignore'],
  json: ['jsonc-parser'],
  markdown: ['markdown-it'],
  protobuf: [
    'protobufjs',
    'protobufjs/ext/descriptor.js',
    'protobufjs/ext/protojson.js',
    'protobufjs/google/protobuf/descriptor.json',
  ],
  table: ['cli-table3'],
  'tree-sitter': ['web-tree-sitter'],
  yaml: ['yaml'],
};
const libraryChunkOf = (path) => Object.keys(CHUNKS).find((name) => CHUNKS[name].includes(path));
const GRAMMARS = ['web-tree-sitter/web-tree-sitter.wasm', 'tree-sitter-bash/tree-sitter-bash.wasm'];
const COMMON = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  entryNames: '[name]',
  minify: true,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
};
/** As a function, which src/loader/load.ts calls. */
const WRAPPED = { ...COMMON, banner: { js: '(function(exports,require,module,__dirname){' }, footer: { js: '})' } };

/** Set by `npm run coverage`: the folder for the counts. */
const { COVERAGE = '' } = process.env;
const transform = COVERAGE ? (await import('./coverage/instrument.mjs')).instrument : escapeNonAscii;
const OWN_CODE = {
  outdir: 'dist',
  external: ['koffi'],
  define: { WASM_FOLDER: '__dirname', 'process.env.COVERAGE': JSON.stringify(COVERAGE) },
  inject: COVERAGE ? ['scripts/coverage/in-bundle.mjs'] : [],
  plugins: [useChunks(libraryChunkOf), deferBuiltins, transformSources(transform)],
};

function buildChunk([name, imports]) {
  // cli-table3 loads its colours only to paint borders and headings, and we give it none.
  return build({
    ...WRAPPED,
    stdin: { contents: serve(imports), resolveDir: '.' },
    external: ['@colors/*'],
    outfile: `dist/${name}.js`,
  });
}

function buildLoader(outputs) {
  const hash = createHash('sha256');
  for (const path of outputs) hash.update(readFileSync(path));
  return build({
    ...COMMON,
    entryPoints: ['src/loader/load.ts', 'src/loader/write-cache.ts', 'src/loader/source-traces.ts'],
    outdir: 'dist',
    define: { CODE_HASH: JSON.stringify(hash.digest('hex').slice(0, 16)), SUBCOMMANDS: JSON.stringify(SUBCOMMANDS) },
  });
}

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({ ...WRAPPED, ...OWN_CODE, entryPoints: [MAIN], sourcemap: 'external', sourcesContent: false }),
  build({ ...COMMON, ...OWN_CODE, entryPoints: ['src/system/linux/background-feeder.ts'] }),
  ...Object.entries(CHUNKS).map(buildChunk),
]);
const outputs = results.flatMap(({ metafile }) => Object.keys(metafile.outputs));
for (const path of outputs) writeFileSync(path, escapeNonAscii(readFileSync(path, 'utf8')));
const notAscii = outputs.find((path) => !isAscii(readFileSync(path)));
if (notAscii) throw new Error(`${notAscii} is not ASCII, which the loader needs; escape what is in a raw string`);
await buildLoader(outputs);
for (const grammar of GRAMMARS) cpSync(`node_modules/${grammar}`, `dist/${grammar}`);
writeNotices([
  ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  ...GRAMMARS.map((path) => `node_modules/${path}`),
]);
await writeManPage('dist/retryctl.1');
await writeCodeCaches();
