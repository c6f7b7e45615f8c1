// Schemas in their binary form. The library's code for that is slow to load, and `--proto` does not need it.
import protobuf, { type Root } from 'protobufjs';
// oxlint-disable-next-line import/no-unassigned-import -- it adds Root.fromDescriptor
import 'protobufjs/ext/descriptor.js';
import { quote } from '../../common/problems.ts';
import { readWhole } from '../../system/files.ts';
import { readField, readTexts, writeField } from './envelope.ts';
import { reading } from './schema.ts';

/** Field numbers in descriptor.proto. */
const FILE_SET = { files: 1 };
const FILE = { name: 1, imports: 3 };

export const nameOf = (file: Uint8Array): string => readTexts(file, FILE.name).at(-1) ?? '';
export const importsOf = (file: Uint8Array): string[] => readTexts(file, FILE.imports);

/** Takes serialized FileDescriptorProtos. A file that comes twice is taken once. */
export function schemaFromDescriptors(files: Iterable<Uint8Array>): Root {
  const byName = new Map(Array.from(files, (bytes) => [nameOf(bytes), bytes]));
  return protobuf.Root.fromDescriptor(writeField(FILE_SET.files, byName.values())).resolveAll().root;
}

export function schemaFromProtosets(paths: readonly string[]): Root {
  const files = paths.flatMap((path) =>
    reading(`--protoset ${quote(path)}`, () => readField(readWhole(path), FILE_SET.files)),
  );
  return reading('--protoset (make it with protoc --include_imports)', () => schemaFromDescriptors(files));
}
