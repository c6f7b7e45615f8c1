import { readFileSync } from 'node:fs';
import { Language, Parser, type Tree } from 'web-tree-sitter';
import { lazily } from '../../../common/lazily.ts';
import { setV8Flags } from '../../../system/v8-settings.ts';
import { Unreadable } from '../unreadable-error.ts';

/** `deadline` is a time of `performance.now()`. */
export type Parse = (text: string, deadline: number) => Tree;

const MOST_MEMORY = 400e6;
const DEFAULT_TIERING_BUDGET = 1_800_000;

/** The folder that holds those paths: the build copies them to dist/, and tests of the source use node_modules/. */
declare const WASM_FOLDER: string;
const readWasm = (path: string): Buffer => readFileSync(`${WASM_FOLDER}/${path}`);

async function load(): Promise<Parse> {
  // Without this, even a short file starts 300ms of optimizing, which Node waits for at exit.
  setV8Flags(`--wasm-tiering-budget=${1000 * DEFAULT_TIERING_BUDGET}`);
  await Parser.init({ wasmBinary: readWasm('web-tree-sitter/web-tree-sitter.wasm') });
  const parser = new Parser().setLanguage(await Language.load(readWasm('tree-sitter-bash/tree-sitter-bash.wasm')));
  setV8Flags(`--wasm-tiering-budget=${DEFAULT_TIERING_BUDGET}`);
  return (text, deadline) => {
    let memoryLimit: number | undefined;
    let reports = 0;
    const isTooLarge = (): boolean =>
      process.memoryUsage.rss() > (memoryLimit ??= process.memoryUsage.rss() + MOST_MEMORY);
    // On some broken text the grammar takes quadratic time, which only the clock shows.
    const progressCallback = (): boolean =>
      performance.now() > deadline || ((reports += 1) % 200 === 0 && isTooLarge());
    const tree = parser.parse(text, null, { progressCallback });
    if (tree) return tree;
    parser.reset();
    throw new Unreadable('its shell code takes too much time or memory to parse; split it up');
  };
}

export const bashParser = lazily(load);
