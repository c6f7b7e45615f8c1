import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import protobuf, { type Root, type Type } from 'protobufjs';
import DESCRIPTOR_PROTO from 'protobufjs/google/protobuf/descriptor.json';
import { BadValue, messageOf, quote } from '../../common/problems.ts';
import { suggestName } from '../../common/suggest.ts';
import { readWhole } from '../../system/files.ts';
import { textOf } from '../../system/text.ts';

export interface MethodName {
  readonly service: string;
  readonly method: string;
}

export interface Signature {
  readonly requestType: Type;
  readonly responseType: Type;
}

/** `package.Service/Method`, or with a dot for the slash, as grpcurl allows. */
export function parseMethodName(text: string): MethodName {
  const [, service, method] = /^[./]?([a-z_]\w*(?:\.\w+)*)[./]([a-z_]\w*)$/i.exec(text) ?? [];
  if (!service || !method) throw new BadValue('not a method name; write it as package.Service/Method');
  return { service, method };
}

/** Turns the library's complaint about a schema into bad input. */
export function reading<T>(what: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw new BadValue(`${what}: ${messageOf(error)}`);
  }
}

export function schemaFromProtos(paths: readonly string[], importPaths: readonly string[]): Root {
  const root = new protobuf.Root();
  const loaded = new Set<string>();
  const load = (name: string, folders: readonly string[]): void => {
    const builtIn = name === 'google/protobuf/descriptor.proto' ? DESCRIPTOR_PROTO : protobuf.common.get(name);
    const path = builtIn ? name : folders.map((folder) => resolve(folder, name)).find((file) => existsSync(file));
    if (!path) throw new BadValue(`cannot find ${quote(name)}; add the folder that holds it with --import-path`);
    if (loaded.has(path)) return;
    loaded.add(path);
    if (builtIn) return void root.addJSON(builtIn.nested ?? {});
    const { imports = [], weakImports = [] } = reading(name, () => protobuf.parse(textOf(readWhole(path)), root));
    for (const imported of [...imports, ...weakImports]) load(imported, [...importPaths, '.', dirname(path)]);
  };
  for (const path of paths) reading(`--proto ${quote(path)}`, () => load(path, [...importPaths, '.']));
  return reading('--proto', () => root.resolveAll().root);
}

function servicesIn(namespace: protobuf.NamespaceBase): protobuf.Service[] {
  return namespace.nestedArray.flatMap((item) => {
    if (item instanceof protobuf.Service) return [item];
    return item instanceof protobuf.Namespace ? servicesIn(item) : [];
  });
}

export function signatureOf(root: Root, name: MethodName): Signature {
  const services = new Map(servicesIn(root).map((service) => [service.fullName.slice(1), service]));
  const service = services.get(name.service);
  if (!service) {
    const wayOut = services.size > 0 ? suggestName(name.service, [...services.keys()]) : 'it holds no service at all';
    throw new BadValue(`the schema has no service ${name.service}; ${wayOut}`);
  }
  const method = service.methodsArray.find((candidate) => candidate.name === name.method);
  if (!method) {
    throw new BadValue(
      `${name.service} has no method ${name.method}; ${suggestName(name.method, Object.keys(service.methods))}`,
    );
  }
  if (method.requestStream || method.responseStream) {
    throw new BadValue(
      `${name.method} is a streaming method, which cannot be repeated safely; only unary calls are made`,
    );
  }
  return { requestType: service.lookupType(method.requestType), responseType: service.lookupType(method.responseType) };
}
