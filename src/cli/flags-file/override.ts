// Which of a file's flags give way to those of the command line, or of a file that wins over it.
import { FIELD_NAMES, SETTING_NAMES } from '../../policy/fields.ts';
import { isReplaced, type Layer as SettingsLayer } from '../../policy/layers.ts';
import type { Use } from '../arguments.ts';
import type { GRPC_FLAGS } from '../flags/grpc-flags.ts';
import type { HTTP_FLAGS } from '../flags/http-flags.ts';
import type { RUN_FLAGS } from '../flags/run-flags.ts';

type Name = keyof typeof RUN_FLAGS | keyof typeof HTTP_FLAGS | keyof typeof GRPC_FLAGS;
/** A flag, a flag with one certain value, or the operands. */
type Term = Name | `${Name}=${string}` | 'operands';

export interface Layer {
  readonly uses: readonly Use[];
  /** The flags that it names without a use: a switch that is `false`, or an empty list. */
  readonly cleared?: readonly string[];
  readonly hasOperands?: boolean;
}

const WHOLE_BODIES: readonly Term[] = ['form', 'uploadFile', 'messageBody', 'messageBodyFromFile'];
const SAME_SETTING: readonly (readonly Term[])[] = [
  ['shell', 'operands'],
  ['url', 'uri', 'operands'],
  ['request', 'httpMethod'],
  ['header', 'headers'],
  ['data', 'dataBinary', 'dataRaw', 'dataUrlencode', 'json', ...WHOLE_BODIES],
  ['output', 'remoteName'],
  ['skipExisting', 'clobber'],
  ['http2', 'http2PriorKnowledge'],
  ['proto', 'protoset'],
];
const EXCLUSIVE: readonly (readonly [Term, readonly Term[]])[] = [
  ['stdout=live', ['failedStdout']],
  ['each', ['schedule', 'output', 'dumpHeader', 'failWithBody']],
  ['get', WHOLE_BODIES],
  ['head', ['request', 'httpMethod', 'json', ...WHOLE_BODIES]],
  ['plaintext', ['insecure', 'cacert', 'cert', 'key']],
];
const RIVALS = [
  ...SAME_SETTING.flatMap((terms) => terms.flatMap((one) => terms.map((other) => [one, other] as const))),
  ...EXCLUSIVE.flatMap(([one, others]) => others.flatMap((other) => [[one, other] as const, [other, one] as const])),
];

const termsOf = ({ name, label, text }: Use): string[] => [name, label, `${name}=${text}`];

function settingsIn(uses: readonly Use[]): SettingsLayer {
  return Object.fromEntries(
    SETTING_NAMES.map((name) => [name, uses.findLast(({ label }) => label === FIELD_NAMES[name].flag)]),
  );
}

/** The long names of the policy's flags in `lower` that give way. */
function replacedSettings(lower: readonly Use[], upper: readonly Use[]): string[] {
  const [below, above] = [settingsIn(lower), settingsIn(upper)];
  return SETTING_NAMES.filter((name) => isReplaced(name, below, above)).map((name) => FIELD_NAMES[name].flag);
}

/** The uses of `lower` that still count, and then those of `upper`. */
export function override(lower: readonly Use[], { uses, cleared = [], hasOperands }: Layer): Use[] {
  const given = new Set([...uses.flatMap(termsOf), ...(hasOperands ? ['operands'] : [])]);
  const rivals = RIVALS.filter(([one]) => given.has(one)).map(([, other]) => other);
  const replaced = new Set([...given, ...cleared, ...rivals, ...replacedSettings(lower, uses)]);
  return [...lower.filter((use) => !termsOf(use).some((term) => replaced.has(term))), ...uses];
}
