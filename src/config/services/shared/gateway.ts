// What the retry blocks of Envoy, and of the gateways built on it, share.
import { splitList } from '../../../common/values.ts';
import { parseEnvoyConditions } from '../../../policy/conditions.ts';
import { type Profile, PROFILES } from '../../../policy/profiles.ts';
import type { Finding } from '../../../rules/all-rules.ts';
import { notModelled, unmodelledAmong } from '../../../rules/codes/condition-not-modelled.ts';
import { checkStatusesHaveEffect } from '../../../rules/codes/statuses-have-no-effect.ts';
import type { Declaration, Dialect, Value } from '../../declaration.ts';
import { member, type Tree } from '../../formats/tree.ts';
import type { Context, FieldPaths, Place } from '../service.ts';
import { blockErrors, namesIn, nestedBlockErrors, openBlockErrors, settingNamesLike } from './blocks.ts';
import { settingsIn } from './tree-values.ts';

/** How a gateway reads its values. */
export interface GatewayRules extends Pick<Dialect, 'durations' | 'prepare'> {
  /** Where it differs from the gateway profile. */
  readonly defaults: Partial<Profile>;
  /** A number among the conditions is a status. */
  readonly takesStatusAsCondition?: boolean;
}

/** A gateway whose routes have a retry block. */
export interface Gateway extends GatewayRules {
  /** The retry block's key in a route. */
  readonly block: string;
  readonly fields: FieldPaths;
  /** Valid fields that do not affect the timeline. */
  readonly otherFields: readonly string[];
  /** The settings that stand beside the block. */
  readonly routeFields: FieldPaths;
  /** Its own rules for the block. */
  readonly check: (block: Tree, route: Tree) => Finding[];
  /** Adds the values that follow from the written ones. `line` is the block's. */
  readonly complete?: (written: Declaration['values'], route: Tree, line: number) => Declaration['values'];
}

const NOT_ZERO = { refusal: 'a gateway needs more than zero; use 0.001s or more' };
const ZERO: Dialect['zero'] = { minBackoff: NOT_ZERO, maxBackoff: NOT_ZERO, attemptDeadline: 'off', timeout: 'off' };

const listValue = (like: Value | undefined, items: readonly string[]): Value | undefined =>
  like && items.length > 0 ? { ...like, text: [...new Set(items)].join(',') } : undefined;

/** Keeps the conditions and statuses that retryctl can act on, and reports the others. */
function readConditions(
  values: Declaration['values'],
  gateway: GatewayRules,
): Pick<Declaration, 'values' | 'findings'> {
  const { retryOn, retryStatusCodes } = values;
  if (retryOn?.unknown ?? retryStatusCodes?.unknown) return { values, findings: [] };
  const words = splitList(retryOn?.text ?? '');
  const inlineStatuses = gateway.takesStatusAsCondition ? words.filter((word) => /^\d{3}$/.test(word)) : [];
  const statuses = [...inlineStatuses, ...splitList(retryStatusCodes?.text ?? '')];
  const unmodelled = unmodelledAmong(words, statuses);
  const isModelled = (word: string): boolean => !unmodelled.includes(word);
  const conditions = words.filter((word) => isModelled(word) && !inlineStatuses.includes(word));
  if (inlineStatuses.length > 0) conditions.push('retriable-status-codes');

  const defaultConditions = gateway.defaults.retryOn ?? PROFILES.gateway.retryOn;
  const lists = {
    retryOn: listValue(retryOn, conditions),
    retryStatusCodes: listValue(retryStatusCodes ?? retryOn, statuses.filter(isModelled)),
  };
  return {
    values: { ...values, ...lists },
    findings: [
      ...unmodelled.map((word) => notModelled(word, retryOn?.line)),
      ...checkStatusesHaveEffect(retryStatusCodes, retryOn?.text ? conditions : defaultConditions),
    ],
  };
}

/** A gateway's policy, from its values in Envoy's terms. */
export function gatewayPolicy(
  rules: GatewayRules,
  place: Place,
  written: Declaration['values'],
  otherFindings: readonly Finding[],
): Declaration {
  const { defaults, durations, prepare } = rules;
  const { values, findings } = readConditions(written, rules);
  return {
    ...place,
    profile: 'gateway',
    // Conditions that were written replace the default ones, even if retryctl can act on none of them.
    profileOverrides: written.retryOn?.text ? { ...defaults, retryOn: [] } : defaults,
    dialect: { durations, zero: ZERO, prepare: { retryOn: (text) => parseEnvoyConditions(text).join(), ...prepare } },
    values,
    findings: [...otherFindings, ...findings],
  };
}

/** Reads the retry block of a route. Without one, or a misspelling of one, there is no policy. */
export function readRoute(gateway: Gateway, route: Tree, name: string, context: Context): Declaration[] {
  const { fields, otherFields } = gateway;
  const block = member(route, gateway.block);
  const routeErrors = openBlockErrors(route, [gateway.block]);
  if (!block && routeErrors.length === 0) return [];

  const written = { ...settingsIn(block, fields), ...settingsIn(route, gateway.routeFields) };
  const findings = [
    ...routeErrors,
    ...blockErrors(block, [...namesIn(fields), ...otherFields], fields, context),
    ...nestedBlockErrors(block, fields, context),
    ...(block ? gateway.check(block, route) : []),
  ];
  const place = { name, line: block?.line ?? route.line };
  const policy = gatewayPolicy(gateway, place, gateway.complete?.(written, route, place.line) ?? written, findings);
  return [{ ...policy, settingNames: settingNamesLike(block?.key ?? '', fields) }];
}
