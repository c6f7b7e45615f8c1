// Schemas in their binary form. The library's code for that is slow to load, and `--proto` does not need it.
import protobuf, { type Root } from 'protobufjs';
// oxlint-disable-next-line import/no-unassigned-import -- it adds Root.fromDescriptor
import 'protobufjs/ext/descriptor.js';
import { quote } from '../../common/problems.ts';
import { readWhole } from '../../system/files.ts';
import { reading } from './schema.ts';

// Just the fields that we use of a FileDescriptorSet and a FileDescriptorProto, and of gRPC's reflection protocol.
const MESSAGES = protobuf.parse(`syntax = "proto3";
  message Files { repeated bytes files = 1; }
  message FileHead { string name = 1; repeated string imports = 3; }
  message Question { oneof about { string file = 3; string symbol = 4; } }
  message Answer { Files found = 4; }`).root;

interface Messages {
  Files: { readonly files: readonly Uint8Array[] };
  FileHead: { readonly name: string; readonly imports: readonly string[] };
  Question: { readonly file: string } | { readonly symbol: string };
  Answer: { readonly found: Messages['Files'] | null };
}
export type Question = Messages['Question'];

export function decode<Name extends keyof Messages>(name: Name, bytes: Uint8Array): Messages[Name] {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the text above is the type
  return MESSAGES.lookupType(name).decode(bytes) as unknown as Messages[Name];
}

export function encode<Name extends keyof Messages>(name: Name, message: Messages[Name]): Uint8Array {
  return MESSAGES.lookupType(name).encode(message).finish();
}

/** Takes serialized FileDescriptorProtos. A file that comes twice is taken once. */
export function schemaFromDescriptors(files: Iterable<Uint8Array>): Root {
  const byName = new Map(Array.from(files, (bytes) => [decode('FileHead', bytes).name, bytes]));
  return protobuf.Root.fromDescriptor(encode('Files', { files: [...byName.values()] })).resolveAll().root;
}

export function schemaFromProtosets(paths: readonly string[]): Root {
  const files = paths.flatMap((path) =>
    reading(`--protoset ${quote(path)}`, () => decode('Files', readWhole(path)).files),
  );
  return reading('--protoset (make it with protoc --include_imports)', () => schemaFromDescriptors(files));
}
