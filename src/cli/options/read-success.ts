import type { ProfileName } from '../../policy/profiles.ts';
import type { SuccessRules } from '../../policy/success.ts';

/** The flags have the rules' names. A subcommand may lack some. */
export function readSuccessRules(flags: Partial<SuccessRules>): SuccessRules {
  const {
    untilStatus = [],
    untilOutput = [],
    untilJson = [],
    failOnOutput = [],
    stopOnOutput = [],
    stopOnJson = [],
  } = flags;
  return { untilStatus, untilOutput, untilJson, failOnOutput, stopOnOutput, stopOnJson };
}

/** The profile that the rules select, if any. */
export function profileFor({ untilStatus, untilOutput, untilJson }: SuccessRules): ProfileName | undefined {
  return [untilStatus, untilOutput, untilJson].some((list) => list.length > 0) ? 'poll' : undefined;
}
