import { runAttempts } from '../../runner/run-attempts.ts';
import { HttpTarget } from '../../targets/http/http-target.ts';
import type { Transport } from '../../transport/exchange.ts';
import type { HttpArguments } from '../options/http-body.ts';
import { readOutput } from '../options/http-output.ts';
import { readRequests } from '../options/http-request.ts';
import { checkEachFlags } from '../options/read-batch.ts';
import { readRunningOptions, type RunningOptions } from '../options/read-job.ts';
import { readTransport, traceTo } from '../options/read-transport.ts';

function readHttp2({ flags }: HttpArguments): Transport['http2'] {
  if (flags.http2PriorKnowledge) return 'required';
  return flags.http2 ? 'preferred' : 'never';
}

async function readHttpTransport(
  args: HttpArguments,
  running: RunningOptions,
  url: URL | undefined,
): Promise<Transport> {
  const { unixSocket, verbose } = args.flags;
  const transport = await readTransport(args, url, { http2: readHttp2(args), socketPath: unixSocket });
  // Cloud Scheduler limits an attempt by its deadline alone.
  const isJob = running.file?.declaration.request !== undefined;
  return {
    ...transport,
    connectTimeout: isJob && !args.has('connectTimeout') ? null : transport.connectTimeout,
    readTimeout: isJob && !args.has('readTimeout') ? null : transport.readTimeout,
    trace: verbose ? traceTo(running.status) : undefined,
  };
}

export async function main(args: HttpArguments): Promise<number> {
  const { flags, problems } = args;
  const running = await readRunningOptions(args, { conditions: flags, isJobsRequest: true });
  checkEachFlags(args);
  const requests = await readRequests(args, running);
  const options = {
    policy: running.policy,
    success: running.success,
    maxRetryAfter: flags.maxRetryAfter,
    transport: await readHttpTransport(args, running, requests.sample?.url),
    followRedirects: flags.location || running.file?.declaration.request !== undefined,
    keepsMethod: flags.request !== undefined,
    decode: flags.compressed,
    notifier: running.status,
  };
  if (flags.each)
    return (await import('../../batch/request-items.ts')).runEachRequest(args, running, requests, options);

  const request = requests.sample && (await requests.of('').catch((error: unknown) => problems.catch(error)));
  const { make: makeOutput, isDone } = readOutput(args, request?.target);
  const makeTarget = (): HttpTarget => {
    if (!request) throw problems.toError();
    return new HttpTarget({ ...options, ...makeOutput(), makeRequest: request.startRun() });
  };
  return runAttempts(args, running, { makeTarget, isDone });
}
