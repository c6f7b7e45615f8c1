// Loads the files in dist/ as require() would, but with V8's code cache, which saves compiling them on every start.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { cacheName, readCache } from './read-cache.ts';
import type * as SourceTraces from './source-traces.ts';
import type * as WriteCache from './write-cache.ts';

interface Module {
  exports: unknown;
}
/** The build writes each file as one function. */
type Wrapper = (exports: unknown, require: (path: string) => unknown, module: Module, folder: string) => void;

/** Set by the build: the subcommands, each of which has a cache of its own. */
declare const SUBCOMMANDS: readonly string[];

const BUNDLE = 'main.js';
const EXIT_BAD_USAGE = 2;
const modules = new Map<string, Module>();
/** The scripts that were compiled without a cache, by its file name. Their caches are written on exit, or by the build. */
export const uncached = new Map<string, Script>();

/** V8 caches the functions that have run, so a file has a cache for each way in which it is used. */
function load(file: string, use = file): unknown {
  const loaded = modules.get(file);
  if (loaded) return loaded.exports;
  // The build leaves only ASCII, which this reads twice as fast as UTF-8.
  const source = readFileSync(`${__dirname}/${file}`).toString('latin1');
  const name = cacheName(use);
  const cachedData = readCache(name);
  // V8 keeps the file name in the cache, so it has no folder.
  const script = new Script(source, { filename: file, cachedData });
  if (!cachedData) uncached.set(name, script);
  const module = { exports: {} };
  modules.set(file, module);
  const wrapper: Wrapper = script.runInThisContext();
  wrapper(module.exports, requireInBundle, module, __dirname);
  return module.exports;
}

function requireInBundle(path: string): unknown {
  return path.startsWith('./') ? load(path.slice(2)) : require(path);
}

/** A subcommand's help or a refusal would make a poor cache. */
function saveCaches(status: number): void {
  const isTypical = status !== EXIT_BAD_USAGE && !process.argv.some((word) => /^(-h|--help|-V|--version)$/.test(word));
  if (uncached.size === 0 || !isTypical) return;
  const { writeUserCaches }: typeof WriteCache = require(`${__dirname}/write-cache.js`);
  writeUserCaches(uncached);
}

export function start(): void {
  // This listener comes before the one in system/exit.ts, which does not return.
  process.on('exit', saveCaches);
  if (process.env.RETRYCTL_DEBUG) {
    const { traceSources }: typeof SourceTraces = require(`${__dirname}/source-traces.js`);
    traceSources(BUNDLE);
  }
  // The short form, which starts with a flag or with --, is `run`.
  const first = process.argv[2]?.startsWith('-') ? 'run' : process.argv[2];
  load(
    BUNDLE,
    SUBCOMMANDS.find((name) => name === first),
  );
}
