// The esbuild plugins that keep code out of a start-up that does not need it.
import { readFileSync } from 'node:fs';

/** The text of a chunk's entry point. A module is evaluated when it is first asked for. */
export const serve = (imports) => imports.map((path) => `exports['${path}'] = () => require('${path}');`).join('\n');

/** Points each import that another file in dist/ serves at that file. `chunkOf` names the file, if there is one. */
export const useChunks = (chunkOf) => ({
  name: 'use-chunks',
  setup(plugin) {
    plugin.onResolve({ filter: /^\.\//, namespace: 'chunk' }, ({ path }) => ({ path, external: true }));
    plugin.onResolve(
      { filter: /^[^.]/ },
      ({ path }) => chunkOf(path) && { path, namespace: 'chunk', pluginData: chunkOf(path) },
    );
    plugin.onLoad({ filter: /./, namespace: 'chunk' }, ({ path, pluginData: chunk }) => ({
      contents: `module.exports = require('./${chunk}.js')['${path}']();`,
    }));
  },
});

/** Loads these of Node's modules when one of their exports is first read. commander alone would cost `plan` 2ms. */
export const deferBuiltins = {
  name: 'defer-builtins',
  setup(plugin) {
    plugin.onResolve({ filter: /^node:(child_process|crypto|net|os|querystring|tty)$/ }, ({ path, namespace }) =>
      namespace === 'deferred' ? { path, external: true } : { path, namespace: 'deferred' },
    );
    plugin.onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      contents: `const get = (_, name) => (name === '__esModule' ? false : require('${path}')[name]);
        module.exports = Object.create(new Proxy({}, { get }));`,
    }));
  },
};

/** One character past ASCII doubles the size of the whole bundle in memory, and esbuild leaves those in regexes. */
export function escapeNonAscii(source) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  // In a raw string, an escape would mean something else.
  return source.includes('String.raw') ? source : source.replaceAll(/[\u0080-\uffff]/g, escape);
}

/** Passes the text of each file in src/ through `transform`. */
export const transformSources = (transform) => ({
  name: 'transform-sources',
  setup(plugin) {
    plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: transform(readFileSync(path, 'utf8'), path),
      loader: 'ts',
    }));
  },
});
