// Goes through proto3 JSON beside its schema.
import protobuf, { type Field, type Type } from 'protobufjs';

/** Gives a scalar's replacement. `path` leads to it from the top of the message. */
export type ScalarMap = (type: string, value: unknown, path: readonly string[]) => unknown;

const WRAPPER = /^\.google\.protobuf\.(U?Int64|Float)Value$/;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;
export const typeNameIn = (url: string): string => url.slice(url.lastIndexOf('/') + 1);

/** What is asked of a type for each message, worked out once. */
interface Shape {
  readonly wrapped: string | undefined;
  readonly isAny: boolean;
  readonly isWellKnown: boolean;
  /** By each name that JSON may use. */
  readonly fields: ReadonlyMap<string, Field>;
}

const shapes = new WeakMap<Type, Shape>();

function shapeOf(type: Type): Shape {
  const known = shapes.get(type);
  if (known) return known;
  const { fullName, fieldsArray } = type;
  const namesOf = (field: Field): [string, Field][] =>
    [field.name, field.jsonName, field.protoName].map((name) => [name, field]);
  const shape = {
    wrapped: WRAPPER.exec(fullName)?.[1]?.toLowerCase(),
    isAny: fullName === '.google.protobuf.Any',
    isWellKnown: fullName.startsWith('.google.protobuf.'),
    fields: new Map(fieldsArray.toReversed().flatMap(namesOf)),
  };
  shapes.set(type, shape);
  return shape;
}

/** Replaces each scalar field of a message in place, but nothing inside a Struct, whose numbers are all doubles. */
export function replaceScalars(top: Type, message: unknown, map: ScalarMap): unknown {
  const path: string[] = [];

  function replaceMember(parent: Record<string, unknown>, key: string, type: Type | string): void {
    path.push(key);
    parent[key] = typeof type === 'string' ? map(type, parent[key], path) : replaceIn(type, parent[key]);
    path.pop();
  }

  function replaceField(json: Record<string, unknown>, key: string, field: Field): void {
    const type = field.resolvedType instanceof protobuf.Type ? field.resolvedType : field.type;
    if (!field.repeated && !field.map) return replaceMember(json, key, type);
    const items = json[key];
    path.push(key);
    if (isObject(items)) for (const index of Object.keys(items)) replaceMember(items, index, type);
    path.pop();
  }

  function replaceIn(type: Type, json: unknown): unknown {
    const { wrapped, isAny, isWellKnown, fields } = shapeOf(type);
    if (wrapped) return map(wrapped, json, path);
    if (!isObject(json)) return json;
    if (isAny && typeof json['@type'] === 'string') {
      const packed = type.root.lookupType(typeNameIn(json['@type']));
      if (!shapeOf(packed).isWellKnown) return replaceIn(packed, json);
      if ('value' in json) replaceMember(json, 'value', packed);
    }
    for (const key of isWellKnown ? [] : Object.keys(json)) {
      const field = fields.get(key);
      if (field) replaceField(json, key, field);
    }
    return json;
  }

  return replaceIn(top, message);
}
