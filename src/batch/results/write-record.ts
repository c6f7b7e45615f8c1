// Version 1 of the results format. Fields may be added, but the output stays last: read-records.ts counts on that.
import { isUtf8 } from 'node:buffer';
import { LARGEST_JSON_MIB } from '../../policy/success.ts';
import { hasRawBytes, toBytes } from '../../system/bytes.ts';
import { noteSpentBuffer } from '../../system/garbage.ts';
import { CHUNK_SIZE } from '../../system/pipes.ts';
import type { Spool } from '../../system/spool/spool.ts';
import type { ItemResult } from '../item-result.ts';

/** A multiple of 3, so that pieces can be put in base64 one by one. */
const PIECE_SIZE = 48 << 10;
const window = Buffer.allocUnsafeSlow(CHUNK_SIZE);

/** Valid JSON has line breaks only between its tokens. */
const onOneLine = (json: string): string => json.trim().replaceAll(/[\r\n]+/g, ' ');

/** Each is valid until the next is asked for. */
function* piecesOf(output: Spool): Generator<Buffer> {
  for (let position = 0; position < output.size;) {
    const chunk = output.read(position, window);
    position += chunk.length;
    for (let at = 0; at < chunk.length; at += PIECE_SIZE) yield chunk.subarray(at, at + PIECE_SIZE);
    noteSpentBuffer(chunk);
  }
}

/** Throws if it is not UTF-8. */
function* textOf(output: Spool): Generator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  for (const piece of piecesOf(output)) yield decoder.decode(piece, { stream: true });
  yield decoder.decode();
}

function isText(output: Spool): boolean {
  try {
    for (const pieces = textOf(output); !pieces.next().done;);
    return true;
  } catch {
    return false;
  }
}

function asJsonMember(text: string): string | undefined {
  try {
    return /^\s*[[{]/.test(text) && JSON.parse(text) ? `"json":${onOneLine(text)}` : undefined;
  } catch {
    return undefined;
  }
}

function* base64Of(output: Spool): Generator<string> {
  let rest = Buffer.alloc(0);
  for (const piece of piecesOf(output)) {
    const bytes = Buffer.concat([rest, piece]);
    rest = bytes.subarray(bytes.length - (bytes.length % 3));
    yield bytes.toString('base64', 0, bytes.length - rest.length);
  }
  yield rest.toString('base64');
}

function* outputMember(output: Spool): Generator<string> {
  const start = output.read(0, window);
  const isOnePiece = start.length === output.size && start.length <= PIECE_SIZE;
  if (!(isOnePiece ? isUtf8(start) : isText(output))) {
    yield '"base64":"';
    yield* base64Of(output);
    yield '"';
  } else if (output.size <= LARGEST_JSON_MIB << 20) {
    const text = isOnePiece ? start.toString() : [...textOf(output)].join('');
    yield asJsonMember(text) ?? `"text":${JSON.stringify(text)}`;
  } else {
    yield '"text":"';
    for (const text of textOf(output)) yield JSON.stringify(text).slice(1, -1);
    yield '"';
  }
}

function itemMembers({ text, json }: ItemResult['item']): string {
  if (!hasRawBytes(text)) return `"item":${json === undefined ? JSON.stringify(text) : onOneLine(json)}`;
  const bytes = toBytes(text);
  return `"item":${JSON.stringify(bytes.toString())},"itemBase64":"${bytes.toString('base64')}"`;
}

function outcomeOf({ last, state, isCarriedOut }: ItemResult): string {
  // Its body could not be stored.
  if (!last && isCarriedOut) return 'reset';
  return last?.attempt.outcome ?? (state === 'succeeded' ? 'exists' : 'not-sent');
}

/** One line, in pieces of a moderate size. A short one is one piece. `repeat` is how often the item's text came before. */
export function* recordOf(result: ItemResult, job: string, repeat = 0): Generator<Buffer> {
  const { item, state, last, error, output, file, isCarriedOut } = result;
  const ok = state === 'succeeded';
  const fields = JSON.stringify({
    repeat: repeat || undefined,
    ok,
    outcome: outcomeOf(result),
    attempts: last?.number ?? 0,
    carriedOut: (!ok && isCarriedOut) || undefined,
    error,
    file: ok ? file : undefined,
  });
  let text = `{"job":"${job}","line":${item.line},${itemMembers(item)},${fields.slice(1, -1)}`;
  if (output) text += ',';
  for (const piece of output ? outputMember(output) : []) {
    text += piece;
    if (text.length < CHUNK_SIZE / 4) continue;
    yield Buffer.from(text);
    text = '';
  }
  yield Buffer.from(`${text}}\n`);
}
