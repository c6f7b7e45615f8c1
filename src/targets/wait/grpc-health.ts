// The standard check, grpc.health.v1.Health/Check. Its two messages have one field each, so they need no schema.
import type { Attempt } from '../../engine/target.ts';
import { excerpt } from '../../transport/error-body.ts';
import { call, type CallContext, CallFailure } from '../grpc/call.ts';
import { attemptOf, type RetryRules } from '../request/attempt.ts';

const SERVING_STATUSES = ['UNKNOWN', 'SERVING', 'NOT_SERVING', 'SERVICE_UNKNOWN'];
/** The byte that starts field 1, as a string and as a number. */
const SERVICE_TAG = 0x0a;
const STATUS_TAG = 0x08;

const varint = (value: number): number[] => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >> 7)]);

function encodeRequest(service: string): Buffer {
  const name = Buffer.from(service);
  return Buffer.from([SERVICE_TAG, ...varint(name.length), ...name]);
}

/** A status of 0 is left out of the message. */
function statusIn([tag, status = 0]: Buffer = Buffer.alloc(0)): string {
  return (tag === STATUS_TAG && SERVING_STATUSES[status]) || 'UNKNOWN';
}

/** Succeeds if the server says that the service is SERVING. An empty name stands for the whole server. */
export async function checkHealth(service: string, context: CallContext, rules: RetryRules): Promise<Attempt> {
  try {
    const [reply] = await call(context, '/grpc.health.v1.Health/Check', [encodeRequest(service)]);
    const summary = statusIn(reply);
    return summary === 'SERVING'
      ? { outcome: 'ok', summary, verdict: { result: 'succeeded' }, exitStatus: 0 }
      : { outcome: 'unmet', summary, verdict: { result: 'retryable' }, exitStatus: 1 };
  } catch (error) {
    if (!(error instanceof CallFailure)) throw error;
    const request = { target: '', headers: context.headers };
    const summary = excerpt(error.result.summary, request);
    return attemptOf({ ...error.result, summary }, rules, request, context.abort);
  }
}
