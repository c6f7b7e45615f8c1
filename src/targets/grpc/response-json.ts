import protobuf, { type Root } from 'protobufjs';
import protojson from 'protobufjs/ext/protojson.js';
import { messageOf } from '../../common/problems.ts';
import { replaceScalars } from './walk-fields.ts';

const MOST_FLOAT_DIGITS = 9;

/** The library gives a float as a double, so that 0.1 would print as 0.10000000149011612. */
function withShortestFloat(type: string, value: unknown): unknown {
  if (type !== 'float' || typeof value !== 'number') return value;
  for (let digits = 1; digits <= MOST_FLOAT_DIGITS; digits += 1) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return shorter;
  }
  return value;
}

/** Stands in for a type that the schema lacks, and shows its bytes in base64, so that nothing is lost. */
function defineOpaque(root: Root, fullName: string): void {
  const names = fullName.split('.');
  const field = protobuf.Field.fromJSON('value', { id: 1, type: 'bytes', options: { json_name: '@value' } });
  const type = new protobuf.Type(names.pop() ?? '').add(field);
  (names.length > 0 ? root.define(names) : root).add(type);
  root.resolveAll();
  type.setup().decode = (value) => type.create({ value });
}

/**
 * A response message as proto3 JSON. An `Any` may name a type that the schema lacks; `learn` then has one chance
 * to give a schema that includes it.
 */
export async function responseJson(
  type: protobuf.Type,
  bytes: Uint8Array,
  learn: (typeName: string) => Promise<Root | undefined>,
): Promise<string> {
  const missing = new Set<string>();
  for (let { root } = type; ;) {
    try {
      const current = root.lookupType(type.fullName);
      const json = replaceScalars(current, protojson.toJson(current, current.decode(bytes)), withShortestFloat);
      return `${JSON.stringify(json, null, 2)}\n`;
    } catch (error) {
      const name = /^no such type: ([\w.]+)$/.exec(messageOf(error))?.[1];
      if (!name || missing.has(name)) throw error;
      missing.add(name);
      root = (await learn(name)) ?? root;
      for (const other of missing) if (!root.lookup(other)) defineOpaque(root, other);
    }
  }
}
