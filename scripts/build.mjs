// Bundles src/ into dist/. No module is in two files that one run loads. Each large library is a chunk, loaded on
// first use.
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { deferBuiltins, escapeNonAscii, onlySubcommand, serve, transformSources, useChunks } from './bundling.mjs';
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
/** Most runs need none of these, so they and what only they import are in a second file for each subcommand. */
const RARELY_USED = [
  './src/config/from-file.ts',
  './src/cli/unknown-names.ts',
  './src/cli/misplaced-words.ts',
  './src/cli/flags-file/run-with.ts',
  './src/cli/on-schedule.ts',
  './src/cli/each/requests.ts',
  './src/cli/each/commands.ts',
  './src/targets/command/hook.ts',
  './src/targets/command/portable-pipe.ts',
  './src/targets/command/passed-pipe.ts',
  './src/system/spawn/portable-child.ts',
  './src/cli/options/cover.ts',
  './src/report/plan/write-out.ts',
  './src/cli/options/wait-urls.ts',
];
/** The subcommands that need the rules and schedules from the start. */
const PREVIEWS = ['plan', 'check'];
const rarelyUsedBy = (name) => [
  ...RARELY_USED,
  ...(PREVIEWS.includes(name) ? [] : ['./src/report/findings.ts', './src/plan/resolve-schedule.ts']),
  ...SUBCOMMANDS.filter((other) => other !== name && other !== 'completion').map(
    (other) => `./src/cli/flags/${other}.ts`,
  ),
];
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

/** Builds NAME.js, and NAME-rest.js, which takes from it the modules that both need. */
async function buildSubcommand(name) {
  const buildPart = (file, contents, otherPart, inOtherPart) =>
    build({
      ...WRAPPED,
      ...OWN_CODE,
      stdin: { contents, resolveDir: '.' },
      outdir: undefined,
      outfile: `dist/${file}.js`,
      plugins: [
        onlySubcommand(name),
        useChunks((path) => (inOtherPart.includes(path) ? otherPart : undefined)),
        ...OWN_CODE.plugins,
      ],
    });
  const inputsOf = ({ metafile }) => Object.keys(metafile.inputs);
  const buildFirst = (shared) =>
    buildPart(name, `${serve(shared)}require('${MAIN}');`, `${name}-rest`, rarelyUsedBy(name));
  const firstInputs = inputsOf(await buildFirst([]));
  const inFirst = firstInputs.filter((path) => path.startsWith('src/')).map((path) => `./${path}`);
  const served = rarelyUsedBy(name).filter((path) => firstInputs.includes(`chunk:${path}`));
  const rest = await buildPart(`${name}-rest`, serve(served), name, inFirst);
  return [await buildFirst(inFirst.filter((path) => inputsOf(rest).includes(`chunk:${path}`))), rest];
}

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
  build({ ...COMMON, ...OWN_CODE, entryPoints: ['src/targets/command/background-lender.ts'] }),
  ...Object.entries(CHUNKS).map(buildChunk),
]);
results.push(...(await Promise.all(SUBCOMMANDS.map(buildSubcommand))).flat());
await buildLoader(results.flatMap(({ metafile }) => Object.keys(metafile.outputs)));
for (const grammar of GRAMMARS) cpSync(`node_modules/${grammar}`, `dist/${grammar}`);
writeNotices([
  ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  ...GRAMMARS.map((path) => `node_modules/${path}`),
]);
await writeManPage('dist/retryctl.1');
await writeCodeCaches();
