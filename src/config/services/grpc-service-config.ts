// gRPC's service config, as gRFC A6 defines it.
import { BadValue } from '../../common/problems.ts';
import { suggestName } from '../../common/suggest.ts';
import { parseInteger, parseList } from '../../common/values.ts';
import { GRPC_STATUSES } from '../../policy/conditions.ts';
import { PROTOBUF_DURATIONS } from '../../policy/duration-syntax.ts';
import { isMultiplier } from '../../policy/resolve-waits.ts';
import { checkAttemptsCap, MOST_GRPC_ATTEMPTS } from '../../rules/codes/attempts-capped.ts';
import { fieldNotModelled } from '../../rules/codes/condition-not-modelled.ts';
import type { Declaration, Dialect } from '../declaration.ts';
import { itemsAt, member, type Tree } from '../formats/tree.ts';
import type { Context, FieldPaths, Service } from './service.ts';
import { blockErrors, invalid, likeness, missingFields, namesIn, openBlockErrors } from './shared/blocks.ts';
import { isRetryBlock, misplacedPolicies, strayBlocksIn } from './shared/misplaced.ts';
import { durationOf, settingsIn, settingValue, unknownValue, withLowerCaseKeys } from './shared/tree-values.ts';

const FIELDS: FieldPaths = {
  tries: 'maxAttempts',
  minBackoff: 'initialBackoff',
  maxBackoff: 'maxBackoff',
  multiplier: 'backoffMultiplier',
  retryOn: 'retryableStatusCodes',
};
const STATUS_NAMES = GRPC_STATUSES.map((status) => status.toUpperCase().replaceAll('-', '_'));
const NOT_ZERO = { refusal: 'gRPC needs more than zero; use a wait such as 0.1s' };

function cappedAttempts(text: string): string {
  const attempts = parseInteger(text.replace(/\.0+$/, ''));
  if (attempts < 2) {
    throw new BadValue('gRPC counts the first attempt, and needs 2 or more; for no retries, remove the policy');
  }
  return String(Math.min(attempts, MOST_GRPC_ATTEMPTS));
}

function multiplier(text: string): string {
  if (Number(text) > 0) return String(Number(text));
  throw new BadValue('gRPC needs a number above zero, such as 1.5');
}

function statuses(text: string): string {
  const names = parseList(text, (item) => {
    const status = GRPC_STATUSES[/^\d+$/.test(item) ? Number(item) : STATUS_NAMES.indexOf(item.toUpperCase())];
    if (status && status !== 'ok') return status;
    throw new BadValue(`not the status of a failure; ${suggestName(item, STATUS_NAMES.slice(1))}`);
  });
  return names.join();
}

const DIALECT: Dialect = {
  durations: { ...PROTOBUF_DURATIONS, pattern: /^(\d+|\d*\.\d{1,9})s$/, rule: 'gRPC takes only seconds, ending in s' },
  zero: { minBackoff: NOT_ZERO, maxBackoff: NOT_ZERO, timeout: 'off' },
  prepare: { tries: cappedAttempts, multiplier, retryOn: statuses },
};

type Reading = Pick<Declaration, 'values' | 'findings' | 'whyWaitsAreUnknown'>;

function readRetryPolicy(block: Tree, context: Context): Reading {
  const values = settingsIn(block, FIELDS);
  // Google's API definitions have such files for generating client libraries, and often leave the count to those.
  const leavesCount = !values.tries && context.path.endsWith('_grpc_service_config.json');
  const required = namesIn(FIELDS).filter((name) => !leavesCount || name !== FIELDS.tries);
  const factor = Number(values.multiplier?.text);
  const isOdd = factor > 0 && !isMultiplier(String(factor));
  const [first = 0n, longest] = [values.minBackoff, values.maxBackoff].map(durationOf);
  return {
    values: {
      ...values,
      tries: leavesCount ? unknownValue('maxAttempts', block.line, "the client library's default") : values.tries,
      // gRPC takes a first wait above the maximum, and shortens it like any other.
      minBackoff: longest && first > longest ? values.maxBackoff : values.minBackoff,
      multiplier: isOdd ? undefined : values.multiplier,
    },
    findings: [
      ...blockErrors(block, [...namesIn(FIELDS), 'perAttemptRecvTimeout'], FIELDS, context),
      ...missingFields(block, required),
      ...fieldNotModelled(member(block, 'perAttemptRecvTimeout'), 'ends an attempt in some clients'),
    ],
    whyWaitsAreUnknown: isOdd
      ? `retryctl takes multipliers from 1 to 100 with two decimals at most, not ${factor}`
      : undefined,
  };
}

function readHedgingPolicy(block: Tree): Reading {
  return {
    values: { tries: settingValue(member(block, 'maxAttempts')) },
    findings: [...missingFields(block, ['maxAttempts']), ...fieldNotModelled(block, 'sends attempts side by side')],
    whyWaitsAreUnknown: 'hedged attempts run side by side',
  };
}

/** As in `shop.Cart/Add`, from the first of its names. */
function nameOf(method: Tree): string | undefined {
  const [first] = itemsAt(method, 'name');
  const parts = ['service', 'method'].map((key) => member(first && withLowerCaseKeys(first), key)?.text);
  return parts.filter(Boolean).join('/') || undefined;
}

function readMethod(method: Tree, config: Tree, name: string, context: Context): Declaration[] {
  const [retry, hedging] = ['retryPolicy', 'hedgingPolicy'].map((key) => member(method, key));
  const errors = openBlockErrors(method, ['retryPolicy']);
  const block = retry ?? hedging;
  if (!block && errors.length === 0) return [];
  if (retry && hedging) errors.push(invalid(`${hedging.key} cannot be used with ${retry.key}; keep one`, hedging.line));

  const fields = block && withLowerCaseKeys(block);
  const reading = fields && (retry ? readRetryPolicy(fields, context) : readHedgingPolicy(fields));
  return [
    {
      ...reading,
      name: nameOf(method) ?? name,
      line: (block ?? method).line,
      profile: 'grpc',
      dialect: DIALECT,
      values: { ...reading?.values, timeout: settingValue(member(method, 'timeout')) },
      findings: [
        ...errors,
        ...(reading?.findings ?? []),
        ...checkAttemptsCap(reading?.values.tries),
        ...fieldNotModelled(member(config, 'retryThrottling'), 'stops the retries while many calls fail'),
      ],
    },
  ];
}

export const grpc: Service = {
  title: 'gRPC service config',
  fields: FIELDS,
  prefilter: /method_?config/i,
  recognize(object, name, context) {
    const items = (member(object, 'methodConfig') ?? member(object, 'MethodConfig'))?.items;
    if (!items) return undefined;
    // Go's client, whose examples are often copied, takes keys in either case.
    const config = withLowerCaseKeys(object);
    const methods = items.map(withLowerCaseKeys);
    const whole = { ...config, members: [...(config.members ?? []).filter(isRetryBlock), ...methods] };
    const stray = strayBlocksIn(
      whole,
      methods.map((method) => member(method, 'retryPolicy')),
    );
    return [
      ...methods.flatMap((method) => readMethod(method, config, name, context)),
      ...misplacedPolicies(stray, { name, profile: 'grpc' }, 'under retryPolicy, in an item of methodConfig'),
    ];
  },
  recognizeFragment(object, name, context) {
    const isGrpc = likeness(member(object, 'retryPolicy'), ['initialBackoff', 'retryableStatusCodes']) > 0;
    return isGrpc ? readMethod(object, object, name, context) : undefined;
  },
};
