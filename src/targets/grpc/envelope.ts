// The messages that carry schemas have only strings, bytes and messages. Reading them by field number spares the
// library from generating code for each, which takes longer than the call.
import protobuf from 'protobufjs';

const LENGTH_DELIMITED = 2;
const tagOf = (field: number): number => (field << 3) | LENGTH_DELIMITED;

/** Each value of a field, which may be repeated. */
export function readField(message: Uint8Array, field: number): Uint8Array[] {
  const reader = protobuf.Reader.create(message);
  const values: Uint8Array[] = [];
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === tagOf(field)) values.push(reader.bytes());
    else reader.skipType(tag & 7);
  }
  return values;
}

export function readTexts(message: Uint8Array, field: number): string[] {
  return readField(message, field).map((bytes) => Buffer.from(bytes).toString());
}

/** A message that has only this field. */
export function writeField(field: number, values: Iterable<Uint8Array>): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const value of values) writer.uint32(tagOf(field)).bytes(value);
  return writer.finish();
}
