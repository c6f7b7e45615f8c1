// SARIF 2.1.0, whose levels have the same names as our severities.
import { version } from '../../../package.json';
import type { CheckResult } from '../../check/check-paths.ts';
import { allFindings, type PlacedFinding } from '../../check/verdict.ts';
import { CODES, RULES, severityOf } from '../../rules/all-rules.ts';
import type { Rule } from '../../rules/rule.ts';
import { percentEncode, toBytes } from '../../system/bytes.ts';
import { jsonList, type JsonObject } from '../json-writer.ts';
import { messageForCi, pathForCi } from './ci.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** By bytes, as a name need not be UTF-8. */
function uriOf(path: string): string {
  const escaped = percentEncode(toBytes(path), /[^\w./~-]/g);
  return path.startsWith('/') ? `file://${escaped}` : escaped;
}

function ruleJson({ code, severity, description }: Rule): JsonObject {
  const text = { text: description };
  return {
    id: code,
    shortDescription: text,
    fullDescription: text,
    help: text,
    defaultConfiguration: { level: severity },
  };
}

function resultJson(placed: PlacedFinding): JsonObject {
  const { file, finding } = placed;
  const artifactLocation = { uri: file === '-' ? 'stdin' : uriOf(pathForCi(file)) };
  return {
    ruleId: finding.code,
    ruleIndex: CODES.indexOf(finding.code),
    level: severityOf(finding),
    // In a message, `[text](target)` would be a link.
    message: { text: messageForCi(placed).replaceAll('](', '] (') },
    locations: [{ physicalLocation: { artifactLocation, region: { startLine: finding.line ?? 1 } } }],
  };
}

export function* checkAsSarif(result: CheckResult): Generator<string> {
  yield `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[{\n`;
  yield `  "tool":{"driver":{"name":"retryctl","version":"${version}",\n`;
  yield* jsonList<Rule>('rules', RULES, ruleJson);
  yield '}},\n';
  yield* jsonList('results', allFindings(result), resultJson);
  yield '\n}]}\n';
}
