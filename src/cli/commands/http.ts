import type { JobRequest } from '../../config/declaration.ts';
import { Status } from '../../report/run/status-lines.ts';
import { runRequest } from '../../runner/http-job.ts';
import { requestFor, type RequestTemplate } from '../../targets/http/request-template.ts';
import type { Transport } from '../../transport/exchange.ts';
import { statusOfBatch, statusOfRun } from '../exit-status.ts';
import { DATA_FLAGS, type HttpArguments } from '../options/http-body.ts';
import { readOutput } from '../options/http-output.ts';
import { readRequest } from '../options/http-request.ts';
import { readBatch, reserveItems } from '../options/read-batch.ts';
import { finishJob, readJobFlags } from '../options/read-job.ts';
import { readTransport } from '../options/read-transport.ts';

async function readHttpTransport(args: HttpArguments, url: URL | undefined, isSchedulers: boolean): Promise<Transport> {
  const { unixSocket, http2PriorKnowledge, http2 } = args.flags;
  const offered = http2 ? 'preferred' : 'never';
  const transport = await readTransport(args, [url], {
    http2: http2PriorKnowledge ? 'required' : offered,
    socketPath: unixSocket,
  });
  // Cloud Scheduler limits an attempt by its deadline alone.
  return {
    ...transport,
    connectTimeout: isSchedulers && !args.has('connectTimeout') ? null : transport.connectTimeout,
    readTimeout: isSchedulers && !args.has('readTimeout') ? null : transport.readTimeout,
  };
}

/** Its method, URL and body. */
function typedRequest(args: HttpArguments, { method, url }: RequestTemplate, job: JobRequest | undefined): string[] {
  const body = args.usesOf(...DATA_FLAGS, 'json', 'form', 'uploadFile', 'messageBody', 'messageBodyFromFile');
  const typedUrl = url.text.map((part) => (typeof part === 'string' ? part : part.text)).join('');
  return ['http', method, typedUrl, job?.body?.text ?? '', ...body.map(({ text }) => text)];
}

export async function main(args: HttpArguments): Promise<number> {
  const { flags, problems, messages } = args;
  const { file, ...shared } = await readJobFlags(args, { conditions: flags, isJobsRequest: true });
  const isSchedulers = file?.declaration.request !== undefined;
  const templates = reserveItems(args);
  const { request, sample } = await readRequest(
    args,
    file?.declaration,
    new Status(shared, messages, flags.quiet),
    templates,
  );
  const only =
    sample && !flags.each ? await requestFor(request).catch((error: unknown) => problems.catch(error)) : undefined;
  const output = readOutput(args, only?.target, templates);
  const batch = readBatch(args, templates, typedRequest(args, request, file?.declaration.request));
  const job = finishJob(args, {
    ...shared,
    request,
    maxRetryAfter: flags.maxRetryAfter,
    tokenCommand: flags.tokenCommand,
    transport: await readHttpTransport(args, sample?.url, isSchedulers),
    followRedirects: flags.location || isSchedulers,
    keepsMethod: flags.request !== undefined,
    decode: flags.compressed,
    verbose: flags.verbose,
    ...output,
  });
  if (!batch) return statusOfRun(await runRequest(job, messages));
  return statusOfBatch(await (await import('../../batch/request-items.ts')).runRequests(job, batch, messages));
}
