// Whether an attempt succeeded. Commands, requests and calls are all judged here.
import { BadValue, quote } from '../common/problems.ts';
import { parseList } from '../common/values.ts';
import type { Verdict } from './decide.ts';
import { type JsonTest, type JsonValue, passes } from './json-test.ts';

export interface StatusList {
  /** As it was typed. */
  readonly text: string;
  readonly ranges: readonly (readonly [first: number, last: number])[];
}

export interface SuccessRules {
  /** Each list must have the status. */
  readonly untilStatus: readonly StatusList[];
  readonly untilOutput: readonly RegExp[];
  readonly untilJson: readonly JsonTest[];
  readonly failOnOutput: readonly RegExp[];
  readonly stopOnOutput: readonly RegExp[];
  readonly stopOnJson: readonly JsonTest[];
}

export const NO_RULES: SuccessRules = {
  untilStatus: [],
  untilOutput: [],
  untilJson: [],
  failOnOutput: [],
  stopOnOutput: [],
  stopOnJson: [],
};

export const LARGEST_JSON_MIB = 16;

/** What was found in an attempt's output. */
export interface Output {
  readonly matched: ReadonlySet<RegExp>;
  /** What is at each test's path, or why there is no document. */
  readonly json: ReadonlyMap<JsonTest, JsonValue | undefined> | 'not-json' | 'too-large';
}

export const NO_OUTPUT: Output = { matched: new Set(), json: 'not-json' };

export interface Evidence {
  /** The exit or HTTP status. Absent if the attempt was cut short, or has no such status. */
  readonly status: number | undefined;
  /** It would be a success without the rules. */
  readonly isUsualSuccess: boolean;
  /** Its target's conditions would retry it, as a failure. */
  readonly isRetryable: boolean;
  readonly output: Output;
}

export interface Judgement {
  readonly result: Verdict['result'];
  /** Only the rules kept it from success. */
  readonly isUnmet: boolean;
  /** A line matches `failOnOutput`, so whatever its status says, the work has not been done. */
  readonly failsOnOutput?: boolean;
  /** What the rules found. It may end in any amount of the output. */
  readonly remark?: string | undefined;
}

export function parseStatusList(text: string, [lowest, highest]: readonly [number, number]): StatusList {
  const ranges = parseList(text, (item): [number, number] => {
    const [, from, to = from] =
      /^(\d+)(?:-(\d+))?$/.exec(item.replace(/^(\d)xx$/i, (_, digit: string) => `${digit}00-${digit}99`)) ?? [];
    const [first, last] = [Number(from), Number(to)];
    if (first >= lowest && first <= last && last <= highest) return [first, last];
    throw new BadValue(`not a status here; use ${lowest} to ${highest}, or a range such as ${lowest + 1}-${highest}`);
  });
  return { text, ranges };
}

function listWithout({ untilStatus }: SuccessRules, status: number): StatusList | undefined {
  return untilStatus.find(({ ranges }) => !ranges.some(([first, last]) => first <= status && status <= last));
}

/** Whether the status alone lets the attempt succeed. */
export function acceptsStatus(rules: SuccessRules, status: number | undefined, isUsualSuccess: boolean): boolean {
  return rules.untilStatus.length === 0 ? isUsualSuccess : status !== undefined && !listWithout(rules, status);
}

/** Whether a success depends on the output too. */
export function hasOutputConditions({ untilOutput, untilJson, failOnOutput }: SuccessRules): boolean {
  return [untilOutput, untilJson, failOnOutput].some((list) => list.length > 0);
}

function describeJsonMiss(test: JsonTest, { json }: Output): string | undefined {
  const wanted = `wanted ${quote(test.text)}, but`;
  if (json === 'not-json') return `${wanted} the output is not JSON`;
  if (json === 'too-large') return `${wanted} JSON above ${LARGEST_JSON_MIB} MiB is refused; use --until-output`;
  return passes(test, json.get(test)) ? undefined : `${wanted} saw ${json.get(test)?.json ?? 'nothing at that path'}`;
}

function describeOutputMiss(rules: SuccessRules, output: Output): string | undefined {
  const unwanted = rules.failOnOutput.find((pattern) => output.matched.has(pattern));
  if (unwanted) return `a line matches --fail-on-output ${quote(unwanted.source)}`;
  const missing = rules.untilOutput.find((pattern) => !output.matched.has(pattern));
  if (missing) return `no line matches ${quote(missing.source)}`;
  return rules.untilJson.map((test) => describeJsonMiss(test, output)).find(Boolean);
}

function describeStop(rules: SuccessRules, { matched, json }: Output): string | undefined {
  const pattern = rules.stopOnOutput.find((each) => matched.has(each));
  if (pattern) return `a line matches --stop-on-output ${quote(pattern.source)}`;
  const test = rules.stopOnJson.find((each) => typeof json !== 'string' && passes(each, json.get(each)));
  return test && `it matches --stop-on-json ${quote(test.text)}`;
}

export function judge(rules: SuccessRules, { status, isUsualSuccess, isRetryable, output }: Evidence): Judgement {
  const isAccepted = acceptsStatus(rules, status, isUsualSuccess);
  const list = isUsualSuccess && status !== undefined ? listWithout(rules, status) : undefined;
  const miss = isAccepted ? describeOutputMiss(rules, output) : list && `wanted status ${list.text}`;
  if (isAccepted && !miss) return { result: 'succeeded', isUnmet: false };

  const isUnmet = miss !== undefined;
  const found = { isUnmet, failsOnOutput: rules.failOnOutput.some((pattern) => output.matched.has(pattern)) };
  const stop = describeStop(rules, output);
  if (stop) return { ...found, result: 'not-retryable', remark: [stop, miss].filter(Boolean).join('; ') };
  const isRefused = isAccepted && output.json === 'too-large' && rules.untilJson.length > 0;
  if (isRefused) return { ...found, result: 'buffer-exceeded', remark: miss };
  return { ...found, result: isUnmet || isRetryable ? 'retryable' : 'not-retryable', remark: miss };
}
