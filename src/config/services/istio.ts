import { MILLISECOND, parseDuration } from '../../common/duration.ts';
import { BadValue, quote } from '../../common/problems.ts';
import { splitList } from '../../common/values.ts';
import { listWords } from '../../common/words.ts';
import type { DurationSyntax } from '../../policy/duration-syntax.ts';
import type { Finding } from '../../rules/all-rules.ts';
import { retriesAreOff } from '../../rules/codes/fault-disables-retries.ts';
import type { Declaration } from '../declaration.ts';
import { itemsAt, member, type Tree } from '../formats/tree.ts';
import type { Context, Service } from './service.ts';
import { invalid, likeness, namesIn } from './shared/blocks.ts';
import { type Gateway, readRoute } from './shared/gateway.ts';
import { kubernetesObject, mayBeOfGroup } from './shared/kubernetes.ts';
import { misplacedPolicies, strayBlocksIn } from './shared/misplaced.ts';
import { settingValue } from './shared/tree-values.ts';

/** Those of Go's `time.ParseDuration`. */
export const GO_DURATIONS: DurationSyntax = {
  pattern: /^(0|([\d.]+([mun]?s|[hm]))+)$/,
  rule: 'Istio takes only the units h, m, s and ms',
};

/** Those that Go's `http.StatusText` has a name for. */
const KNOWN_STATUS = /^(10[0-3]|20[0-8]|226|30[0-578]|40\d|41[0-8]|42[1-689]|431|451|50[0-8]|51[01])$/;
const NEED_ATTEMPTS = ['perTryTimeout', 'retryOn', 'retryRemoteLocalities'];
const PLACE = "under retries, in an item of a VirtualService's spec.http";

function wholeMilliseconds(text: string): string {
  const duration = parseDuration(text);
  if (duration > 0n && duration % MILLISECOND === 0n) return text;
  throw new BadValue('Istio takes whole milliseconds, from 1ms up; raise it, or leave it out');
}

function checkRetryOn(block: Tree): Finding[] {
  const retryOn = member(block, 'retryOn');
  const value = settingValue(retryOn);
  if (!value?.text || value.unknown) return [];
  const { label, text, line } = value;
  const words = splitList(text);
  const isOneWord = !retryOn?.items && words.join() === text;
  return [
    ...(isOneWord
      ? []
      : [invalid(`${label}: Istio takes one text, with no spaces or empty items; write ${words.join()}`, line)]),
    ...words
      .filter((word) => /^[1-5]\d\d$/.test(word) && !KNOWN_STATUS.test(word))
      .map((word) => invalid(`${label} ${quote(word)}: Istio takes only the standard HTTP statuses; remove it`, line)),
  ];
}

function checkAttempts(block: Tree, route: Tree): Finding[] {
  const attempts = member(block, 'attempts');
  if (attempts && Number(attempts.text) !== 0) {
    const fault = member(route, 'fault');
    return fault ? [retriesAreOff(fault.line)] : [];
  }
  const others = NEED_ATTEMPTS.flatMap((name) => member(block, name) ?? []).filter(({ text }) => text !== '');
  const names = listWords(
    others.map(({ key }) => key),
    'and',
  );
  const message = `Istio refuses ${names} when attempts is 0 or missing; set attempts, or remove the rest`;
  return others.length > 0 ? [invalid(message, (attempts ?? block).line)] : [];
}

const GATEWAY: Gateway = {
  block: 'retries',
  fields: { maxRetryAttempts: 'attempts', minBackoff: 'backoff', attemptDeadline: 'perTryTimeout', retryOn: 'retryOn' },
  otherFields: ['retryRemoteLocalities', 'retryIgnorePreviousHosts'],
  routeFields: { timeout: 'timeout' },
  durations: GO_DURATIONS,
  prepare: { minBackoff: wholeMilliseconds, attemptDeadline: wholeMilliseconds },
  // Istio turns retries off for a `retries` block without `attempts`.
  defaults: { service: 'Istio', mostRetries: null, defaultRetries: 0 },
  takesStatusAsCondition: true,
  check: (block, route) => [...checkAttempts(block, route), ...checkRetryOn(block)],
  complete(written, route) {
    const attempts = written.maxRetryAttempts;
    if (!attempts || !/^\d+$/.test(attempts.text) || !member(route, 'fault')) return written;
    return { ...written, maxRetryAttempts: { ...attempts, text: '0' }, timeout: undefined };
  },
};

/** A route without `retries` gets the mesh's default, which its file does not show, so it gives no policy. */
function readRoutes(routes: readonly Tree[], serviceName: string, context: Context): Declaration[] {
  return routes.flatMap((route) => {
    const howToRetry = member(route, 'fault') && 'give the route attempts, and no fault';
    const gateway = { ...GATEWAY, defaults: { ...GATEWAY.defaults, howToRetry } };
    return readRoute(gateway, route, member(route, 'name')?.text ?? serviceName, context);
  });
}

const hasRetries = (route: Tree): boolean => likeness(member(route, GATEWAY.block), namesIn(GATEWAY.fields)) > 0;

export const istio: Service = {
  title: 'Istio route',
  fields: GATEWAY.fields,
  prefilter: /VirtualService|DestinationRule/i,
  recognize(object, _name, context) {
    const resource = kubernetesObject(object, ['VirtualService', 'DestinationRule']);
    if (!resource) return undefined;
    const { name, spec } = resource;
    const routes = itemsAt(spec, 'http');
    const read = routes.map((route) => member(route, GATEWAY.block));
    const stray = mayBeOfGroup(object, 'networking.istio.io') ? strayBlocksIn(object, read) : [];
    return [...readRoutes(routes, name, context), ...misplacedPolicies(stray, { name, profile: 'gateway' }, PLACE)];
  },
  recognizeFragment(object, name, context) {
    const routes = (member(object, 'http')?.items ?? [object]).filter(hasRetries);
    return routes.length > 0 ? readRoutes(routes, name, context) : undefined;
  },
};
