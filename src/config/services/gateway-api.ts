// Kubernetes' Gateway API. It leaves the growth of the waits to each gateway, and Envoy's is assumed.
import { MILLISECOND, SECOND } from '../../common/duration.ts';
import type { DurationSyntax } from '../../policy/duration-syntax.ts';
import type { Finding } from '../../rules/all-rules.ts';
import { waitsAreEnvoys } from '../../rules/codes/condition-not-modelled.ts';
import { itemsAt, member, type Tree } from '../formats/tree.ts';
import type { Service } from './service.ts';
import { invalid } from './shared/blocks.ts';
import { type Gateway, readRoute } from './shared/gateway.ts';
import { kubernetesObject, mayBeOfGroup } from './shared/kubernetes.ts';
import { misplacedPolicies, strayBlocksIn } from './shared/misplaced.ts';
import { durationOf, settingValue, unknownValue } from './shared/tree-values.ts';

export const GATEWAY_API_DURATIONS: DurationSyntax = {
  pattern: /^(\d{1,5}(h|ms|m|s)){1,4}$/,
  rule: 'the Gateway API takes whole numbers of up to five digits, each with h, m, s or ms',
  rewrite: (duration) =>
    `${duration / SECOND}s${(duration % SECOND) / MILLISECOND}ms`.replaceAll(/^0s|(?<=s)0ms$/g, ''),
};

function checkCodes(block: Tree): Finding[] {
  return itemsAt(block, 'codes')
    .filter(({ text = '' }) => /^[1-3]\d\d$/.test(text))
    .map(({ text, line }) => invalid(`codes ${text}: the Gateway API takes 400 to 599; remove it`, line));
}

function checkTimeouts(rule: Tree): Finding[] {
  const [whole, one] = ['request', 'backendRequest'].map((name) => settingValue(member(rule, `timeouts.${name}`)));
  const longest = durationOf(whole);
  if (!one || !longest || (durationOf(one) ?? 0n) <= longest) return [];
  return [invalid(`backendRequest ${one.text} is longer than the timeout of the whole request; lower it`, one.line)];
}

const GATEWAY: Gateway = {
  block: 'retry',
  fields: { maxRetryAttempts: 'attempts', minBackoff: 'backoff', retryStatusCodes: 'codes' },
  otherFields: [],
  routeFields: { timeout: 'timeouts.request', attemptDeadline: 'timeouts.backendRequest' },
  durations: GATEWAY_API_DURATIONS,
  defaults: { service: 'the Gateway API', mostRetries: null, retryOn: ['reset', 'retriable-status-codes'] },
  check: (block, rule) => [...checkCodes(block), ...checkTimeouts(rule), waitsAreEnvoys(block.line)],
  complete: (written, _rule, line) => ({
    ...written,
    maxRetryAttempts: written.maxRetryAttempts ?? unknownValue('attempts', line, "the gateway's own default"),
    // Here a backoff of zero is valid, and a minimum that any wait meets.
    minBackoff: durationOf(written.minBackoff) === 0n ? undefined : written.minBackoff,
  }),
};

export const gatewayApi: Service = {
  title: 'HTTPRoute',
  fields: GATEWAY.fields,
  prefilter: /\bHTTPRoute\b/i,
  recognize(object, _name, context) {
    const route = kubernetesObject(object, ['HTTPRoute']);
    if (!route || !mayBeOfGroup(object, 'gateway.networking.k8s.io')) return undefined;
    const { name, spec } = route;
    const rules = itemsAt(spec, 'rules');
    const stray = strayBlocksIn(
      object,
      rules.map((rule) => member(rule, GATEWAY.block)),
    );
    return [
      ...rules.flatMap((rule) => readRoute(GATEWAY, rule, member(rule, 'name')?.text ?? name, context)),
      ...misplacedPolicies(stray, { name, profile: 'gateway' }, 'under retry, in an item of spec.rules'),
    ];
  },
};
