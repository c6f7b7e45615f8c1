// Alibaba Cloud's Cloud-native API Gateway. The keys are those of the older MSE API.
import { quote } from '../../common/problems.ts';
import { splitList } from '../../common/values.ts';
import { ENVOY_CONDITIONS } from '../../policy/conditions.ts';
import { PROTOBUF_DURATIONS } from '../../policy/duration-syntax.ts';
import type { Finding } from '../../rules/all-rules.ts';
import { notModelled } from '../../rules/codes/condition-not-modelled.ts';
import { defaultPolicyApplies } from '../../rules/codes/disabled-still-retries.ts';
import type { Declaration, Value } from '../declaration.ts';
import { jsonInText } from '../formats/json-in-text.ts';
import { camelCase, itemsAt, member, type Tree } from '../formats/tree.ts';
import type { Context, FieldPaths, Place, Service } from './service.ts';
import { blockErrors, invalid, namesIn } from './shared/blocks.ts';
import { gatewayPolicy, type GatewayRules } from './shared/gateway.ts';
import { settingsIn, settingValue, unknownValue, withLowerCaseKeys } from './shared/tree-values.ts';

const FIELDS: FieldPaths = { maxRetryAttempts: 'attempts', retryOn: 'retryOn', retryStatusCodes: 'httpCodes' };
const KEYS = [...namesIn(FIELDS), 'status', 'enable'];
const SWITCHES = { status: ['on', 'off'], enable: ['true', 'false'] } as const;
const RULES: GatewayRules = { durations: PROTOBUF_DURATIONS, defaults: {} };

/** The block, whether it is written out or is a JSON string. */
function blockOf(tree: Tree): Tree {
  const text = tree.text === undefined ? undefined : jsonInText(tree);
  const placeholder = tree.text === undefined ? undefined : settingValue(tree)?.unknown;
  return withLowerCaseKeys(text ?? (placeholder ? { ...tree, unknown: placeholder } : tree));
}

/** Many programs have a `retry` block with `attempts`, so that alone is not enough. */
function isGateways(block: Tree): boolean {
  const conditions = itemsAt(block, 'retryOn');
  const hasOnlyOwnKeys = block.members?.every(({ key }) => KEYS.includes(key));
  const hasSwitch = (member(block, 'status') ?? member(block, 'enable')) !== undefined;
  if (conditions.some(({ text }) => ENVOY_CONDITIONS.some((name) => name === text))) return hasOnlyOwnKeys || hasSwitch;
  if (/^(on|off)$/i.test(member(block, 'status')?.text ?? '') && hasOnlyOwnKeys) return true;
  return hasSwitch && member(block, 'httpCodes')?.items !== undefined;
}

function readSwitch(block: Tree): { readonly off?: Value; readonly unknown?: Value; readonly errors: Finding[] } {
  const given = Object.entries(SWITCHES).flatMap(([name, words]) => {
    const value = settingValue(member(block, name));
    return value ? [{ value, words, position: words.findIndex((word) => word === value.text.toLowerCase()) }] : [];
  });
  return {
    off: given.find(({ position }) => position === 1)?.value,
    unknown: given.find(({ value }) => value.unknown)?.value,
    errors: given
      .filter(({ value, position }) => position < 0 && !value.unknown)
      .map(({ value, words }) => invalid(`${value.label} ${quote(value.text)}: use ${words.join(' or ')}`, value.line)),
  };
}

function readPolicy(block: Tree, place: Place, context: Context): Declaration {
  if (!block.members && block.unknown === undefined) {
    return gatewayPolicy(RULES, place, {}, [
      invalid(`${block.key} is not a JSON object; mend its quotes and braces`, block.line),
    ]);
  }
  const { off, unknown, errors } = readSwitch(block);
  if (off) return gatewayPolicy(RULES, place, {}, [...errors, defaultPolicyApplies(off.line)]);

  const written = settingsIn(block, FIELDS);
  const { retryOn } = written;
  const conditions = splitList(retryOn?.text ?? '');
  const other = block.members?.find(({ key }) => !KEYS.includes(camelCase(key)));
  const known = { ...block, members: block.members?.filter(({ key }) => KEYS.includes(camelCase(key))) };
  const doubt = unknown ?? (other && unknownValue('attempts', other.line, `the effect of ${other.key}`));
  const values = {
    ...written,
    maxRetryAttempts: doubt ? { ...doubt, label: 'attempts' } : written.maxRetryAttempts,
    retryOn: retryOn && { ...retryOn, text: conditions.filter((word) => word !== 'non_idempotent').join() },
  };
  return gatewayPolicy(RULES, place, values, [
    ...errors,
    ...blockErrors(known, KEYS, FIELDS, context),
    ...(conditions.includes('non_idempotent') ? [notModelled('non_idempotent', retryOn?.line)] : []),
  ]);
}

/** A policy as the newer API and Terraform have it: a class, and its config. */
function configOfRetryClass(policy: Tree): Tree | undefined {
  const kind = member(policy, 'policyClassName') ?? member(policy, 'className');
  const config = member(policy, 'policyConfig') ?? member(policy, 'config');
  const block = kind && config && blockOf(config);
  if (!block || kind.text === 'Retry') return block;
  return kind.unknown !== undefined && isGateways(block) ? block : undefined;
}

export const alibaba: Service = {
  title: 'Alibaba gateway policy',
  fields: FIELDS,
  prefilter: /retryOn|httpCodes|RetryJSON|class_?name\W+Retry\b|\bretry\W+(attempts\W+\d+\W+)?status\W+o(n|ff)\b/i,
  nests: true,
  recognize(object, name, context) {
    const holder = object.members?.find(({ key }) => /^retry(json)?$/i.test(key));
    const own = holder && blockOf(holder);
    const isOwn = own && (/json/i.test(own.key) || isGateways(own));
    const hasClass = object.members?.some(({ key }) => /class_?name$/i.test(key));
    const block = isOwn ? own : hasClass && configOfRetryClass(withLowerCaseKeys(object));
    if (!block) return undefined;
    return [readPolicy(block, { name: member(object, 'Name')?.text ?? name, line: block.line }, context)];
  },
  recognizeFragment(object, name, context) {
    const holder = member(withLowerCaseKeys(object), 'retry');
    const block = blockOf(holder ?? object);
    const hasOwnKey =
      ['status', 'enable', 'httpCodes'].some((key) => member(block, key)) || member(block, 'retryOn')?.items;
    const isPolicy = member(block, 'attempts') ? hasOwnKey || member(object, 'Retry') : isGateways(block);
    return isPolicy ? [readPolicy(block, { name, line: block.line }, context)] : undefined;
  },
  terraform: {
    alicloud_apig_policy(resource, { name, line }, context) {
      const block = configOfRetryClass(resource);
      return block && readPolicy(block, { name: member(resource, 'policyName')?.text ?? name, line }, context);
    },
  },
};
