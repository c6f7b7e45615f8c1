import { placeOf, Problems, quote } from '../common/problems.ts';
import { listWords } from '../common/words.ts';
import { FIELD_NAMES } from '../policy/fields.ts';
import type { Resolved, Settings } from '../policy/policy.ts';
import type { ProfileName } from '../policy/profiles.ts';
import { type Finding, hasSeverity } from '../rules/all-rules.ts';
import { type Declaration, scheduleIn, type WrittenSchedule } from './declaration.ts';
import { Unreadable } from './formats/unreadable-error.ts';
import { readConfigFile } from './read-file.ts';
import { resolveDeclaration } from './resolve-declaration.ts';
import { NO_POLICY } from './services/all-services.ts';

const NAMES_LISTED = 30;

/** Whole, and ready to paste. */
const asShellWord = (name: string): string =>
  /^[\w.,:/@+=-]+$/.test(name) ? name : `'${name.replaceAll("'", String.raw`'\''`)}'`;

/** A name that comes twice, as in a create followed by an update, is told apart as NAME:LINE. */
function choose(declarations: readonly Declaration[], wanted: string | undefined): Declaration {
  const withLine = ({ name, line }: Declaration): string => `${name}:${line}`;
  const matches = declarations.filter(
    (each) => wanted === undefined || wanted === each.name || wanted === withLine(each),
  );
  // Without a name, a policy that has no timeline does not stand in the way of one that has.
  const withTimeline = matches.filter((each) => wanted === undefined && !each.whyWaitsAreUnknown);
  const [only, another] = withTimeline.length === 1 ? withTimeline : matches;
  if (only && !another) return only;
  if (declarations.length === 0) throw new Unreadable(NO_POLICY);

  const offered = only ? matches : declarations;
  const names = offered
    .slice(0, NAMES_LISTED)
    .map((each) =>
      asShellWord(offered.some((other) => other !== each && other.name === each.name) ? withLine(each) : each.name),
    );
  const more = offered.length > NAMES_LISTED ? ['another that retryctl check lists'] : [];
  const fault = only ? `it holds ${matches.length} policies` : 'it holds no policy';
  const named = wanted === undefined ? '' : ` named ${quote(wanted)}`;
  throw new Unreadable(`${fault}${named}; pick one with --name: ${listWords([...names, ...more], 'or')}`);
}

export interface FilePolicy extends Resolved {
  /** What the file says, and the warnings that come from it. */
  readonly file: {
    readonly declaration: Declaration;
    readonly schedule: WrittenSchedule;
    readonly warnings: readonly Finding[];
  };
}

export interface FileChoice {
  readonly path: string;
  readonly name: string | undefined;
  readonly profile: ProfileName | undefined;
  /** The attempts are the job's own requests, so its default deadline applies. */
  readonly isJobsRequest: boolean;
  readonly isPreview: boolean;
}

/** A limit that nobody wrote must not cut short work that the service would never see. */
function withDefaultLimitsFor({ isJobsRequest, isPreview }: FileChoice, declaration: Declaration): Declaration {
  const { defaultDeadline, hasDefaultTimeout, values } = declaration;
  return {
    ...declaration,
    defaultDeadline: isJobsRequest ? defaultDeadline : undefined,
    values: hasDefaultTimeout && !isPreview ? { ...values, timeout: undefined } : values,
  };
}

/** One of a file's policies, as the flags override it. Undefined if there is none, and the reason is among the problems. */
export async function policyFromFile(
  choice: FileChoice,
  flags: Settings,
  problems: Problems,
): Promise<FilePolicy | undefined> {
  const { path, name: wanted, profile } = choice;
  const report = (message: string, line: number | undefined): void =>
    problems.add(`${placeOf(path, line)}: ${message}`);
  try {
    const declaration = choose(await readConfigFile({ path, isNamed: true, profile }), wanted);
    const { findings, unresolved, ...resolved } = resolveDeclaration(
      withDefaultLimitsFor(choice, declaration),
      flags,
      profile,
    );
    const errors = findings.filter((finding) => hasSeverity(finding, 'error'));
    const warnings = findings.filter((finding) => !errors.includes(finding));
    for (const { message, line } of errors) {
      if (line === undefined) problems.add(message);
      else report(message, line);
    }
    for (const [name, { label, unknown = '', line }] of unresolved) {
      report(
        `${label} depends on ${quote(unknown)}, which the file does not give; supply it with ${FIELD_NAMES[name].flag}`,
        line,
      );
    }
    if (declaration.whyWaitsAreUnknown && !flags.delays && !flags.multiplier) {
      const wayOut = 'assume some with --multiplier or --delay, or see the count with retryctl check';
      report(`the waits are not known, as ${declaration.whyWaitsAreUnknown}; ${wayOut}`, declaration.line);
    }
    return { ...resolved, file: { declaration, schedule: scheduleIn(declaration), warnings } };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    report(error.message, error.line);
    return undefined;
  }
}
