import { BadValue } from '../common/problems.ts';
import { suggestName } from '../common/suggest.ts';
import { parseChoice, parseList } from '../common/values.ts';

/** In the order of their codes. */
export const GRPC_STATUSES = [
  'ok',
  'cancelled',
  'unknown',
  'invalid-argument',
  'deadline-exceeded',
  'not-found',
  'already-exists',
  'permission-denied',
  'resource-exhausted',
  'failed-precondition',
  'aborted',
  'out-of-range',
  'unimplemented',
  'internal',
  'unavailable',
  'data-loss',
  'unauthenticated',
] as const;
export type GrpcStatus = (typeof GRPC_STATUSES)[number];

const BREAKAGES = ['connect-failure', 'reset-before-request', 'refused-stream', 'reset'] as const;
/** How far a request got before it was left without a whole response. */
export type Breakage = (typeof BREAKAGES)[number];

/** The result of one request. HTTP/1.1, HTTP/2, gRPC and `plan --outcomes` all report in these terms. */
export interface RequestOutcome {
  readonly status?: number | undefined;
  readonly grpcStatus?: GrpcStatus | undefined;
  readonly breakage?: Breakage | undefined;
  readonly timedOut?: boolean | undefined;
  /** Trying again cannot help, as with a certificate that fails verification. */
  readonly permanent?: boolean | undefined;
  /** The response carries `x-envoy-ratelimited`. */
  readonly rateLimited?: boolean | undefined;
  /** A gRPC server asks for no retry. */
  readonly forbidsRetry?: boolean | undefined;
  readonly hasRetryAfter?: boolean | undefined;
  /** The request was a POST or PATCH, and no one has said that repeating it is harmless. */
  readonly isUnsafeToRepeat?: boolean | undefined;
}

type Matcher = (outcome: RequestOutcome, listedStatuses: readonly number[]) => boolean;

const broken: Matcher = ({ breakage }) => breakage !== undefined;

const MATCHERS = {
  any: () => true,
  '5xx': (outcome) => broken(outcome, []) || Math.floor((outcome.status ?? 0) / 100) === 5,
  'gateway-error': (outcome) => broken(outcome, []) || [502, 503, 504].includes(outcome.status ?? 0),
  reset: broken,
  'connect-failure': ({ breakage }) => breakage === 'connect-failure',
  'reset-before-request': ({ breakage }) => breakage === 'connect-failure' || breakage === 'reset-before-request',
  'refused-stream': ({ breakage }) => breakage === 'refused-stream',
  'retriable-4xx': ({ status }) => status === 409,
  'retriable-status-codes': ({ status }, listed) => listed.includes(status ?? 0),
} satisfies Record<string, Matcher>;

type HttpCondition = keyof typeof MATCHERS;
export type Condition = HttpCondition | Exclude<GrpcStatus, 'ok'>;

const isHttpCondition = (name: string): name is HttpCondition => Object.hasOwn(MATCHERS, name);
export const HTTP_CONDITIONS = Object.keys(MATCHERS).filter(isHttpCondition);
export const CONDITIONS: readonly Condition[] = [...HTTP_CONDITIONS, ...GRPC_STATUSES.filter((name) => name !== 'ok')];
/** Envoy has only five of gRPC's statuses. */
export const ENVOY_CONDITIONS: readonly Condition[] = [
  ...HTTP_CONDITIONS.filter((name) => name !== 'any'),
  'cancelled',
  'deadline-exceeded',
  'internal',
  'resource-exhausted',
  'unavailable',
];

export function isSuccessStatus(status: number): boolean {
  return status >= 200 && status < 300;
}

export function meetsCondition(
  outcome: RequestOutcome,
  condition: Condition,
  listedStatuses: readonly number[],
): boolean {
  return isHttpCondition(condition) ? MATCHERS[condition](outcome, listedStatuses) : outcome.grpcStatus === condition;
}

/** The outcome's name in events and hooks. */
export function nameOutcome({ status, grpcStatus, breakage, timedOut }: RequestOutcome): string {
  if (status !== undefined && !isSuccessStatus(status)) return String(status);
  return timedOut ? 'timeout' : (breakage ?? grpcStatus ?? String(status));
}

function parseStatusCode(text: string): number {
  if (!/^[345]\d\d$/.test(text)) throw new BadValue('not the HTTP status of a failure; use 300 to 599');
  return Number(text);
}

export const parseStatusCodes = (text: string): number[] => [...new Set(parseList(text, parseStatusCode))];

/** A number is a status, and a gRPC status may be spelt as gRPC prints it. */
export function parseConditions(text: string): (Condition | number)[] {
  return parseList(text, (item) =>
    /^\d+$/.test(item) ? parseStatusCode(item) : parseChoice(CONDITIONS)(item.toLowerCase().replaceAll('_', '-')),
  );
}

/** As a gateway's own config has them. */
export function parseEnvoyConditions(text: string): Condition[] {
  return parseList(text, (item) => {
    if (!/^\d+$/.test(item)) return parseChoice(ENVOY_CONDITIONS)(item);
    throw new BadValue(`a status, not a condition; use retriable-status-codes, and list ${item} among its statuses`);
  });
}

export function parseOutcomes(text: string): RequestOutcome[] {
  return parseList(text, (item): RequestOutcome => {
    const name = item.toLowerCase().replaceAll('_', '-');
    if (/^[2-5]\d\d$/.test(name)) return { status: Number(name) };
    if (name === 'timeout') return { breakage: 'reset', timedOut: true };
    const breakage = BREAKAGES.find((known) => known === name);
    const grpcStatus = GRPC_STATUSES.find((known) => known === name);
    if (breakage ?? grpcStatus) return { breakage, grpcStatus };
    const names = ['a status from 200 to 599', ...BREAKAGES, 'timeout', ...GRPC_STATUSES];
    throw new BadValue(`not an outcome; ${suggestName(name, names)}`);
  });
}
