import { formatSeconds, type Nanos } from '../common/duration.ts';
import type { Policy } from '../policy/policy.ts';
import { printable } from './terminal.ts';

/** A number with more digits than a double keeps. */
class ExactNumber {
  constructor(readonly digits: string) {}
}

export type Json = null | boolean | number | bigint | string | ExactNumber | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function seconds(duration: Nanos | null | undefined): Json {
  return duration === null || duration === undefined ? null : new ExactNumber(formatSeconds(duration));
}

/** The inside of an object, one member to an item. Undefined members are left out. */
export function jsonMembers(object: JsonObject): string[] {
  const members: string[] = [];
  for (const key in object) {
    const value = object[key];
    if (value !== undefined) members.push(`"${key}":${toJson(value)}`);
  }
  return members;
}

const isList = (value: Json): value is readonly Json[] => Array.isArray(value);

/** Like `JSON.stringify`, but big integers and nanoseconds stay exact. Keys must need no escaping. */
export function toJson(value: Json): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'string') return printable(JSON.stringify(value));
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (value instanceof ExactNumber) return value.digits;
  return isList(value) ? `[${value.map(toJson).join(',')}]` : `{${jsonMembers(value).join(',')}}`;
}

/** Streams a member of the top-level object whose value is a list, one item to a line. */
export function* jsonList<T>(key: string, items: Iterable<T>, describe: (item: T) => Json): Generator<string> {
  let separator = '';
  yield `  "${key}":[`;
  for (const item of items) {
    yield `${separator}\n    ${toJson(describe(item))}`;
    separator = ',';
  }
  yield separator ? '\n  ]' : ']';
}

export function policyJson(policy: Policy): JsonObject {
  return {
    maxRetryAttempts: policy.maxRetryAttempts,
    maxRetryDuration: seconds(policy.maxRetryDuration),
    minBackoff: seconds(policy.minBackoff),
    maxBackoff: seconds(policy.maxBackoff),
    maxDoublings: policy.maxDoublings,
    linearStep: seconds(policy.linearStep),
    delays: policy.delays?.map(seconds) ?? null,
    multiplier: policy.multiplier,
    jitter: policy.jitter,
    attemptDeadline: seconds(policy.attemptDeadline),
    timeout: seconds(policy.timeout),
    retryOn: policy.retryOn,
    retryStatusCodes: policy.retryStatusCodes,
  };
}
