import { UsageError } from '../../common/problems.ts';
import { Plan } from '../../plan/preview.ts';
import { isPipe } from '../../system/descriptors.ts';
import { print, STDOUT } from '../../system/output.ts';
import { sayWarning } from '../findings.ts';
import type { PlanFormat } from '../formats.ts';
import type { Messages } from '../messages.ts';
import { stdoutPage } from '../terminal.ts';
import { planAsCsv } from './csv.ts';
import { planAsDelays } from './delays.ts';
import { planAsJson } from './json.ts';

export interface PlanReporter {
  /** How many retries it lists without `--limit`. */
  readonly defaultLimit: number;
  /** The most that it can list. */
  readonly mostRows: number;
  /** It has the load and the odds. */
  readonly hasAnswers?: boolean;
  readonly print: (plan: Plan, hasLimit: boolean, messages: Messages) => void | Promise<void>;
}

const DEFAULT_LIMIT = 1000;
/** A table is laid out in memory. */
const LONGEST_TABLE = 10_000;

/** For a format that has only rows, and so leaves its warnings to stderr. */
function streaming(rowsOf: (plan: Plan) => Iterable<string>): PlanReporter {
  return {
    defaultLimit: Infinity,
    mostRows: Infinity,
    print(plan, hasLimit, messages) {
      if (!hasLimit && !isPipe(STDOUT) && !plan.timeline.totals()) {
        throw new UsageError(['these retries never end; add --limit N, or pipe the list into something that stops']);
      }
      for (const warning of plan.warnings) sayWarning(warning, messages);
      print(rowsOf(plan));
    },
  };
}

/** For a format that gives the policy itself. */
function writingOut(writer: 'planAsFlags' | 'planAsTerraform'): PlanReporter {
  return {
    defaultLimit: DEFAULT_LIMIT,
    mostRows: Infinity,
    async print(plan, _hasLimit, messages) {
      const text = (await import('./write-out.ts'))[writer](plan);
      // What gcloud would refuse has been spelt anew.
      for (const warning of plan.warnings) if (warning.code !== 'gcloud-would-refuse') sayWarning(warning, messages);
      print([text]);
    },
  };
}

export const PLAN_REPORTERS: Record<PlanFormat, PlanReporter> = {
  table: {
    defaultLimit: DEFAULT_LIMIT,
    mostRows: LONGEST_TABLE,
    hasAnswers: true,
    print: async (plan, hasLimit) => print([(await import('./page.ts')).planPage(plan, hasLimit, stdoutPage())]),
  },
  json: { defaultLimit: DEFAULT_LIMIT, mostRows: Infinity, hasAnswers: true, print: (plan) => print(planAsJson(plan)) },
  csv: streaming(planAsCsv),
  delays: streaming(planAsDelays),
  flags: writingOut('planAsFlags'),
  terraform: writingOut('planAsTerraform'),
};
