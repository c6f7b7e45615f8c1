import { inSeconds, PROTOBUF_DURATIONS } from '../../policy/duration-syntax.ts';
import type { Finding } from '../../rules/all-rules.ts';
import { fieldNotModelled } from '../../rules/codes/condition-not-modelled.ts';
import { checkHasConditions } from '../../rules/codes/no-conditions.ts';
import { checkDefaultRouteTimeout, DEFAULT_ROUTE_TIMEOUT } from '../../rules/codes/route-timeout.ts';
import type { Declaration, Value } from '../declaration.ts';
import { hasMember, itemsAt, member, type Tree } from '../formats/tree.ts';
import type { Context, Service } from './service.ts';
import { likeness, missingFields, namesIn } from './shared/blocks.ts';
import { type Gateway, readRoute } from './shared/gateway.ts';
import { isRetryBlock, misplacedPolicies, strayBlocksIn } from './shared/misplaced.ts';
import { settingValue } from './shared/tree-values.ts';

/** The rules that hold for a part of a policy too. */
export function checkEnvoyFields(block: Tree, route: Tree): Finding[] {
  const hedges = member(route, 'hedgePolicy.hedgeOnPerTryTimeout')?.text?.toLowerCase() === 'true';
  return [
    ...missingFields(member(block, 'retryBackOff'), ['baseInterval']),
    ...fieldNotModelled(member(block, 'retriableRequestHeaders'), 'limits the retries to requests with those headers'),
    ...fieldNotModelled(member(block, 'rateLimitedRetryBackOff'), "lets a response's headers set the wait"),
    ...fieldNotModelled(
      hedges ? member(route, 'hedgePolicy') : undefined,
      'keeps a slow attempt going beside its retry',
    ),
  ];
}

export const ENVOY: Gateway = {
  block: 'retryPolicy',
  fields: {
    maxRetryAttempts: 'numRetries',
    minBackoff: 'retryBackOff.baseInterval',
    maxBackoff: 'retryBackOff.maxInterval',
    attemptDeadline: 'perTryTimeout',
    retryOn: 'retryOn',
    retryStatusCodes: 'retriableStatusCodes',
  },
  otherFields: [
    'perTryIdleTimeout',
    'retryPriority',
    'retryHostPredicate',
    'retryOptionsPredicates',
    'hostSelectionRetryMaxAttempts',
    'rateLimitedRetryBackOff',
    'retriableHeaders',
    'retriableRequestHeaders',
    'refreshClusterOnRetry',
  ],
  routeFields: { timeout: 'timeout' },
  durations: PROTOBUF_DURATIONS,
  defaults: { service: 'Envoy', mostRetries: null, defaultRetries: 1, retryOn: [] },
  check: (block, route) => [
    ...checkEnvoyFields(block, route),
    ...checkHasConditions(settingValue(member(block, 'retryOn')), block.line),
  ],
};
const DESTINATIONS = ['cluster', 'weightedClusters', 'clusterHeader', 'clusterSpecifierPlugin'];
const PLACE = "under retry_policy, in a route's route or in a virtual host";

const isVirtualHost = (object: Tree): boolean => member(object, 'domains')?.items !== undefined;
const hasDestination = (action: Tree | undefined): boolean => DESTINATIONS.some((name) => member(action, name));
const looksLikePolicy = (block: Tree | undefined): boolean => likeness(block, ['retryOn', 'numRetries']) > 0;

const defaultTimeout = (line: number): Value => ({
  label: "the route's default timeout",
  text: inSeconds(DEFAULT_ROUTE_TIMEOUT),
  line,
});

/** The policy under a route's timeout. Where the whole route is not in view, the default one may or may not apply. */
function onRoute(policy: Declaration, action: Tree | undefined): Declaration {
  const written = settingValue(member(action, 'timeout'));
  const timeout = written ?? (hasDestination(action) ? defaultTimeout(policy.line) : undefined);
  return {
    ...policy,
    values: { ...policy.values, timeout },
    hasDefaultTimeout: !written,
    checkPolicy: (resolved) => (written ? [] : checkDefaultRouteTimeout(resolved, policy.line)),
  };
}

export function readRouteAction(action: Tree, name: string, context: Context): Declaration[] {
  return readRoute(ENVOY, action, name, context).map((policy) => onRoute(policy, action));
}

/** Gives the host's policy once for each timeout among the routes that have no policy of their own. */
function readVirtualHost(host: Tree, name: string, context: Context): Declaration[] {
  const [policy] = readRoute(ENVOY, host, name, context);
  if (!policy) return [];
  const byTimeout = new Map<string | undefined, Declaration>();
  for (const route of itemsAt(host, 'routes')) {
    const action = member(route, 'route');
    if (!action || hasMember(action, ENVOY.block)) continue;
    const inherited = onRoute(policy, action);
    const timeout = inherited.values.timeout?.text;
    if (byTimeout.has(timeout)) continue;
    const ownName = `${name}/${member(route, 'name')?.text ?? timeout}`;
    byTimeout.set(timeout, byTimeout.size === 0 ? inherited : { ...inherited, name: ownName, line: route.line });
  }
  return byTimeout.size > 0 ? [...byTimeout.values()] : [onRoute(policy, undefined)];
}

/** Only Envoy's own objects are looked at, as its extensions and other programs have retry blocks of their own. */
function strayBlocks(object: Tree): Tree[] {
  const blocks = object.members?.filter(isRetryBlock) ?? [];
  if (blocks.length === 0) return [];
  const takesPolicy = isVirtualHost(object)
    ? hasMember(object, 'routes')
    : object.key === 'route' && hasDestination(object);
  if (takesPolicy) {
    const isEnvoys = (block: Tree): boolean => likeness(block, namesIn(ENVOY.fields)) > 0;
    return strayBlocksIn({ ...object, members: blocks }, [member(object, ENVOY.block)]).filter(isEnvoys);
  }
  const isRoute = hasMember(object, 'match') && hasDestination(member(object, 'route'));
  const isOther = ['virtualHosts', 'loadAssignment', 'statPrefix'].some((name) => hasMember(object, name));
  return isRoute || isOther ? blocks.filter(looksLikePolicy) : [];
}

function readOwnPolicy(object: Tree, name: string, context: Context): Declaration[] | undefined {
  if (object.key !== 'route') return isVirtualHost(object) ? readVirtualHost(object, name, context) : undefined;
  const isAction = hasDestination(object) || looksLikePolicy(member(object, ENVOY.block));
  return isAction ? readRouteAction(object, name, context) : undefined;
}

export const envoy: Service = {
  title: 'Envoy route',
  fields: ENVOY.fields,
  prefilter: /retry_?policy|num_retries|retry_on\b/i,
  nests: true,
  recognize(object, name, context) {
    const own = readOwnPolicy(object, name, context);
    const stray = misplacedPolicies(strayBlocks(object), { name, profile: 'gateway' }, PLACE);
    return stray.length > 0 ? [...(own ?? []), ...stray] : own;
  },
  recognizeFragment(object, name, context) {
    const isEnvoy = likeness(member(object, ENVOY.block), namesIn(ENVOY.fields)) > 0;
    return isEnvoy ? readRouteAction(object, name, context) : undefined;
  },
};
