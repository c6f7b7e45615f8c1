import type { Type } from 'protobufjs';
import protojson from 'protobufjs/ext/protojson.js';
import { BadValue, messageOf } from '../../common/problems.ts';
import { parseJson } from '../request/parse-json-request.ts';
import { isObject, replaceScalars, typeNameIn } from './walk-fields.ts';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;
/** A number, in quotes or not, that a double may not hold exactly. */
const MAY_BE_ROUNDED = /[\d.]{16}|\de[\d+-]/i;
const LONGEST_INTEGER = 20;

/** The digits of an integer however it is spelt, as in `9007199254740993.0` or `1e18`. */
function exactInteger(text: string): string {
  const [, sign, whole, decimals = '', exponent = 0] = /^(-?)(\d+)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  // The library refuses the rest.
  if (whole === undefined || Number(exponent) > LONGEST_INTEGER + decimals.length) return text;
  const point = Math.max(0, whole.length + Number(exponent));
  const digits = (whole + decimals).padEnd(point, '0');
  if (/[1-9]/.test(digits.slice(point))) throw new BadValue(`${text} is not an integer`);
  return `${sign}${digits.slice(0, point) || 0}`;
}

/** Without recursion, since the text may be nested to any depth. */
function packedTypesIn(json: unknown): Set<string> {
  const names = new Set<string>();
  const objects = [json].filter(isObject);
  for (const object of objects) {
    if (typeof object['@type'] === 'string') names.add(typeNameIn(object['@type']));
    for (const member of Object.values(object)) if (isObject(member)) objects.push(member);
  }
  return names;
}

/** A request message as proto3 JSON. */
export class RequestJson {
  /** The types that its `Any` fields name. */
  readonly packedTypes: ReadonlySet<string>;

  constructor(readonly text: string) {
    this.packedTypes = packedTypesIn(parseJson(text, `write it as -d '{"field": "value"}'`));
  }

  /** JSON.parse rounds an integer above 2^53, so 64-bit fields come from a second reading, with numbers in quotes. */
  #withExactIntegers(type: Type): unknown {
    const quoted = this.text.replaceAll(STRING_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`));
    const asWritten: unknown = JSON.parse(quoted);
    return replaceScalars(type, JSON.parse(this.text), (scalar, value, path) => {
      const written = path.reduce((parent, key) => (isObject(parent) ? parent[key] : undefined), asWritten);
      return scalar.endsWith('64') && typeof written === 'string' ? exactInteger(written) : value;
    });
  }

  encode(type: Type): Uint8Array {
    try {
      const message = MAY_BE_ROUNDED.test(this.text)
        ? protojson.fromJson(type, this.#withExactIntegers(type))
        : protojson.fromJsonString(type, this.text);
      return type.encode(message).finish();
    } catch (error) {
      const fields = type.fieldsArray.map(({ jsonName }) => jsonName).join(', ') || 'none';
      throw new BadValue(
        `the request does not fit ${type.fullName.slice(1)} (${messageOf(error)}); its fields: ${fields}`,
      );
    }
  }
}
