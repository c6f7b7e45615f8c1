// Higress, and the Alibaba gateways built on it, turn nginx's annotations into an Envoy policy.
import { BadValue, quote } from '../../common/problems.ts';
import { suggestName } from '../../common/suggest.ts';
import { splitList } from '../../common/values.ts';
import { PROTOBUF_DURATIONS } from '../../policy/duration-syntax.ts';
import { PROFILES } from '../../policy/profiles.ts';
import type { Finding } from '../../rules/all-rules.ts';
import { notModelled } from '../../rules/codes/condition-not-modelled.ts';
import type { Declaration, Value } from '../declaration.ts';
import { member, type Tree } from '../formats/tree.ts';
import type { Service } from './service.ts';
import { invalid } from './shared/blocks.ts';
import { gatewayPolicy, type GatewayRules } from './shared/gateway.ts';
import { settingValue } from './shared/tree-values.ts';

const OWN_PREFIXES = ['higress.io/', 'mse.ingress.kubernetes.io/'];
/** Where both are set, nginx's wins. */
const PREFIXES = ['nginx.ingress.kubernetes.io/', ...OWN_PREFIXES];
const CLASSES = ['higress', 'mse', 'apig'];
const NAMES = ['proxy-next-upstream', 'proxy-next-upstream-tries', 'proxy-next-upstream-timeout'];
const MEAN_5XX = ['error', 'timeout', 'invalid_header'];
const WORDS = [...MEAN_5XX, 'non_idempotent', 'off'];

function wholeNumber(text: string): string {
  if (/^\+?\d+$/.test(text)) return String(Number(text));
  throw new BadValue('Higress takes only a whole number with no unit; write one such as "3"');
}
const wholeSeconds = (text: string): string => `${wholeNumber(text)}s`;

const RULES: GatewayRules = {
  durations: PROTOBUF_DURATIONS,
  prepare: { maxRetryAttempts: wholeNumber, attemptDeadline: wholeSeconds, timeout: wholeSeconds },
  defaults: {
    service: 'Higress',
    mostRetries: null,
    defaultRetries: 3,
    retryOn: ['5xx'],
    howToRetry: 'set proxy-next-upstream-tries above 0, and do not set proxy-next-upstream to off',
  },
  takesStatusAsCondition: true,
};

/** What `proxy-next-upstream` says, in Envoy's terms. */
function readConditions(value: Value | undefined): Pick<Declaration, 'values' | 'findings'> {
  if (!value || value.unknown) return { values: { retryOn: value }, findings: [] };
  const { label, text, line } = value;
  const words = splitList(text.includes(',') ? text : text.replaceAll(/\s+/g, ','));
  if (words.includes('off')) return { values: { maxRetryAttempts: { ...value, text: '0' } }, findings: [] };

  const conditions = words.flatMap((word) =>
    MEAN_5XX.includes(word) ? '5xx' : (/^http_(\d{3})$/.exec(word)?.[1] ?? []),
  );
  const findings = words.flatMap((word): Finding[] => {
    if (word === 'non_idempotent') return [notModelled(word, line)];
    if (WORDS.includes(word) || /^http_\d{3}$/.test(word)) return [];
    const wayOut = suggestName(word, [...WORDS, 'a status such as http_502']);
    return [invalid(`${label}: Higress has no condition ${quote(word)}; ${wayOut}`, line)];
  });
  // With nothing left, the route has Istio's default conditions, which are the gateway profile's.
  const retryOn = conditions.length > 0 || words.length === 0 ? conditions : PROFILES.gateway.retryOn;
  return { values: { retryOn: { ...value, text: retryOn.join() } }, findings };
}

/** Errors for a name that is repeated, or nearly right. */
function nameErrors(annotations: Tree, prefix: string): Finding[] {
  const members = (annotations.members ?? [])
    .filter(({ key }) => key.startsWith(`${prefix}proxy-next`))
    .map((each) => ({ ...each, key: each.key.slice(prefix.length) }));
  return members.flatMap(({ key, line }, index): Finding[] => {
    if (!NAMES.includes(key)) {
      const message = `there is no annotation ${quote(prefix + key)}; ${suggestName(key, NAMES)}`;
      return [{ code: 'unknown-field', message, line }];
    }
    const isRepeat = members.findIndex((other) => other.key === key) < index;
    return isRepeat ? [{ code: 'duplicate-field', message: `${prefix}${key} is set twice; keep one`, line }] : [];
  });
}

export const higress: Service = {
  title: 'Higress Ingress',
  fields: {},
  prefilter: /proxy-next-upstream/i,
  recognize(object, name) {
    const annotations = member(object, 'kind')?.text === 'Ingress' ? member(object, 'metadata.annotations') : undefined;
    const all = annotations?.members ?? [];
    const under = (prefixes: readonly string[]): Tree | undefined =>
      all.find(({ key }) => prefixes.some((prefix) => key.startsWith(`${prefix}proxy-next`)));
    const first = under(PREFIXES);
    if (!annotations || !first) return undefined;
    const annotation = (key: string): Tree | undefined => all.find((each) => each.key === key);
    const className = (annotation('kubernetes.io/ingress.class') ?? member(object, 'spec.ingressClassName'))?.text;
    if (!under(OWN_PREFIXES) && !CLASSES.includes(className ?? '')) return undefined;

    const [retryOn, maxRetryAttempts, attemptDeadline] = NAMES.map((key) =>
      settingValue(PREFIXES.map((prefix) => annotation(prefix + key)).find(Boolean)),
    );
    const timeout = settingValue(OWN_PREFIXES.map((prefix) => annotation(`${prefix}timeout`)).find(Boolean));
    const { values, findings } = readConditions(retryOn);
    const errors = PREFIXES.flatMap((prefix) => nameErrors(annotations, prefix));
    const written = { maxRetryAttempts, attemptDeadline, timeout, ...values };
    return [gatewayPolicy(RULES, { name, line: first.line }, written, [...errors, ...findings])];
  },
};
