// The PATH=VALUE of --until-json and --stop-on-json.
import { BadValue, quote } from '../common/problems.ts';

export type JsonPath = readonly (string | number)[];

export interface JsonTest {
  /** As it was typed. */
  readonly text: string;
  readonly path: JsonPath;
  /** Without it, anything but null or false will do. */
  readonly wanted: string | undefined;
}

/** What a document has at a path. */
export interface JsonValue {
  /** As JSON, with all of a number's digits. */
  readonly json: string;
  readonly value: unknown;
}

const QUOTED = String.raw`"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const BARE = String.raw`[\p{L}\p{N}_@$:/#-]+`;
const PATH_HELP = 'write it as status=done, .items[0].phase=Running, or ."a key"=1';

/** The path that a text starts with, and the rest of the text. */
export function parseJsonPath(text: string): { path: JsonPath; rest: string } {
  const step = new RegExp(String.raw`(?:^\.?|\.)(?:(${BARE})|(${QUOTED}))|\.?\[(?:(-?\d+)|(${QUOTED}))\]`, 'guy');
  const steps = [...text.matchAll(step)];
  const path = steps.map(([, bare, quoted, index, inBrackets]): string | number =>
    index === undefined ? (bare ?? JSON.parse(quoted ?? inBrackets ?? '')) : Number(index),
  );
  const pathText = steps.map(([whole]) => whole).join('') || (text.startsWith('.') ? '.' : '');
  return { path, rest: text.slice(pathText.length) };
}

export function parseJsonTest(text: string): JsonTest {
  if (/^\$[.[]/.test(text)) throw new BadValue(`a path has no $; ${PATH_HELP}`);
  const { path, rest } = parseJsonPath(text);
  if (/^\s*(==|!=|[<>]|\s=)/.test(rest)) {
    throw new BadValue(`the only test is =, with no spaces around it; ${PATH_HELP}`);
  }
  if (rest === text || /^[^=]/s.test(rest)) {
    throw new BadValue(`the path cannot be read from ${quote(rest)} on; ${PATH_HELP}`);
  }
  return { text, path, wanted: rest === '' ? undefined : rest.slice(1) };
}

const withoutTrailingZeros = (number: string): string => number.replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, '$1$2');

export function passes({ wanted }: JsonTest, found: JsonValue | undefined): boolean {
  if (!found) return false;
  if (wanted === undefined) return found.value !== null && found.value !== false;
  if (typeof found.value === 'number') return withoutTrailingZeros(found.json) === withoutTrailingZeros(wanted);
  return found.value === wanted || found.json === wanted;
}
