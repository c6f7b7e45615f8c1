// Istio's EnvoyFilter. A patch that adds a whole route or host is plain Envoy config, and is found as such.
import { itemsAt, member, type Tree } from '../formats/tree.ts';
import { checkEnvoyFields, ENVOY, envoy, readRouteAction } from './envoy.ts';
import type { Service } from './service.ts';
import { type Gateway, readRoute } from './shared/gateway.ts';
import { isRetryBlock, misplacedPolicies, strayBlocksIn } from './shared/misplaced.ts';
import { unknownValue } from './shared/tree-values.ts';

/** What a patch leaves out comes from the route that Istio made, so Envoy's defaults do not apply. */
const ROUTE_PATCH: Gateway = {
  ...ENVOY,
  check: checkEnvoyFields,
  complete: (written, _route, line) => ({
    maxRetryAttempts: unknownValue('num_retries', line, 'the patched route'),
    retryOn: unknownValue('retry_on', line, 'the patched route'),
    ...written,
  }),
};

const ownBlocks = (object: Tree | undefined): Tree[] => object?.members?.filter(isRetryBlock) ?? [];

export const envoyFilter: Service = {
  title: 'EnvoyFilter',
  fields: ENVOY.fields,
  prefilter: envoy.prefilter,
  recognize(object, name, context) {
    const target = member(object, 'applyTo')?.text;
    if (target !== 'HTTP_ROUTE' && target !== 'VIRTUAL_HOST') return undefined;
    const value = member(object, 'patch.value');
    if (!value || member(object, 'patch.operation')?.text !== 'MERGE') return undefined;

    const isHost = target === 'VIRTUAL_HOST';
    const holder = isHost ? value : member(value, 'route');
    const blocks = [...ownBlocks(value), ...ownBlocks(member(value, 'route'))];
    const stray = strayBlocksIn({ ...value, members: blocks }, [member(holder, ENVOY.block)]);
    const addedActions = itemsAt(value, 'routes').flatMap((route) => member(route, 'route') ?? []);
    return [
      ...(holder ? readRoute(isHost ? ENVOY : ROUTE_PATCH, holder, name, context) : []),
      ...addedActions.flatMap((action) => readRouteAction(action, name, context)),
      ...misplacedPolicies(stray, { name, profile: 'gateway' }, `under value.${isHost ? '' : 'route.'}retry_policy`),
    ];
  },
};
