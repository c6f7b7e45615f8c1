import { SECOND } from '../../common/duration.ts';
import { runWait } from '../../runner/wait-job.ts';
import { parseWaitAddress, TARGET_FORMS, type WaitAddress } from '../../targets/wait/address.ts';
import { allowLookupsAtOnce } from '../../transport/lookup.ts';
import type { ArgumentsOf } from '../arguments.ts';
import type { WAIT_FLAGS } from '../flags/wait-flags.ts';
import { checkUser, readHeaderFlags } from '../options/read-headers.ts';
import { finishJob } from '../options/read-job.ts';
import { readPolicy } from '../options/read-policy.ts';
import { readSuccessRules } from '../options/read-success.ts';
import { readTransport } from '../options/read-transport.ts';

type WaitArguments = ArgumentsOf<typeof WAIT_FLAGS>;

const ATTEMPT_DEADLINE = 5n * SECOND;
const EXIT_NEVER_CAME = 1;
const RULE_FLAGS = ['untilStatus', 'untilOutput', 'untilJson', 'failOnOutput', 'stopOnOutput', 'stopOnJson'] as const;

function readAddresses(args: WaitArguments): WaitAddress[] {
  const { operands, problems } = args;
  if (operands.length === 0) args.complainOfOperands(`there is nothing to wait for; give ${TARGET_FORMS}`);
  if (args.hasUnknownFlag) return [];
  // Other tools run what follows `--`.
  const afterDashes = process.argv.includes('--') ? process.argv.length - 1 - process.argv.indexOf('--') : 0;
  const first = afterDashes > 0 ? operands.at(-afterDashes) : undefined;
  if (first?.includes(':') === false) {
    problems.add('wait runs no command; write retryctl wait TARGET && COMMAND, or retryctl -- COMMAND to retry one');
    return [];
  }
  return [...new Set(operands)].flatMap((text) => problems.guard(() => parseWaitAddress(text)) ?? []);
}

/** Without a response to judge, a rule would seem to have been met. A flags file may hold one for other commands. */
function refuseUnusedRules(args: WaitArguments, addresses: readonly WaitAddress[]): void {
  if (args.problems.found.length > 0 || addresses.some(({ kind }) => kind === 'http')) return;
  const rule = args.usesOf(...RULE_FLAGS).find(({ place }) => !place);
  if (rule) args.problems.add(`${rule.label} has no effect without an http(s):// target; add one, or drop it`);
}

export async function main(args: WaitArguments): Promise<number> {
  const { flags, problems } = args;
  allowLookupsAtOnce(args.operands.length);
  const chosen = await readPolicy(args, { conditions: flags, defaultProfile: 'poll' });
  const addresses = readAddresses(args);
  refuseUnusedRules(args, addresses);
  const urls = addresses.flatMap((address) => (address.kind === 'http' || address.kind === 'grpc' ? address.url : []));
  if (urls.length > 0) checkUser(flags.user, problems);
  const job = finishJob(args, {
    ...chosen,
    policy: { ...chosen.policy, attemptDeadline: chosen.policy.attemptDeadline ?? ATTEMPT_DEADLINE },
    addresses,
    success: readSuccessRules(flags),
    quiet: flags.quiet,
    transport: await readTransport(args, urls, { http2: 'never' }),
    headers: urls.length > 0 ? readHeaderFlags(args) : [],
    user: flags.user,
    followRedirects: flags.location,
    maxRetryAfter: flags.maxRetryAfter,
    tokenCommand: flags.tokenCommand,
  });
  return (await runWait(job, args.messages)) ? 0 : EXIT_NEVER_CAME;
}
