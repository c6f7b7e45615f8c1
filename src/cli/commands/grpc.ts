import type { Root } from 'protobufjs';
import { BadValue, quote } from '../../common/problems.ts';
import { runCall } from '../../runner/grpc-job.ts';
import { readWhole } from '../../system/files.ts';
import { textOf } from '../../system/text.ts';
import { type Channel, LARGEST_MESSAGE } from '../../targets/grpc/call.ts';
import { prepareCall } from '../../targets/grpc/grpc-target.ts';
import { RequestJson } from '../../targets/grpc/request-json.ts';
import { parseMethodName, schemaFromProtos } from '../../targets/grpc/schema.ts';
import { checkHeader } from '../../transport/headers.ts';
import { withoutSecrets } from '../../transport/secrets.ts';
import type { ArgumentsOf } from '../arguments.ts';
import { statusOfRun } from '../exit-status.ts';
import { GRPC_FLAGS } from '../flags/grpc-flags.ts';
import { readHeaderFlags } from '../options/read-headers.ts';
import { finishJob, readJobFlags } from '../options/read-job.ts';
import { readTransport } from '../options/read-transport.ts';

type GrpcArguments = ArgumentsOf<typeof GRPC_FLAGS>;

/** What gRPC calls a server on a Unix socket. */
const UNIX_ADDRESS = 'localhost:80';

function parseAddress(address: string, plaintext: boolean): URL {
  const url = `${plaintext ? 'http' : 'https'}://${address}`;
  if (/^[^\s/@?#]+:\d+$/.test(address) && URL.canParse(url)) return new URL(url);
  throw new BadValue(
    `the address ${quote(withoutSecrets(address))} is not HOST:PORT; write it as localhost:50051, with no scheme`,
  );
}

/** `-d`'s own text, or that of the file which it names after an `@`. */
function readData(args: GrpcArguments): string {
  const { data: text = '' } = args.flags;
  if (!text.startsWith('@')) return text;
  const path = text.slice(1) || '-';
  const read = (): string => textOf(readWhole(path, LARGEST_MESSAGE));
  return (args.mayRead(path, '--data') && args.problems.parse({ label: '--data', text }, read)) || '';
}

/** grpcurl takes a socket's path after `-unix`, or as a `unix:` URL. */
function socketPathIn(address: string | undefined, isUnix: boolean): string | undefined {
  return /^unix:(?:\/\/)?(\/.*)/s.exec(address ?? '')?.[1] ?? (isUnix ? address : undefined);
}

async function readChannel(args: GrpcArguments, address: string | undefined): Promise<Channel | undefined> {
  const { plaintext, unix, authority, maxBuffer } = args.flags;
  const socketPath = socketPathIn(address, unix);
  const url =
    address === undefined
      ? undefined
      : args.problems.guard(() => parseAddress(socketPath === undefined ? address : UNIX_ADDRESS, plaintext));
  const transport = await readTransport(args, [url], { http2: 'required', socketPath });
  // As in grpcurl, the certificate must be the authority's.
  const tls = { ...transport.tls, servername: authority?.replace(/:\d+$/, '') };
  return url && { url, transport: { ...transport, tls }, maxBuffer };
}

/** Undefined if the schema is to come from the server. */
async function readSchema(args: GrpcArguments): Promise<Root | undefined> {
  const { proto, importPath, protoset } = args.flags;
  if (proto.length > 0) return args.problems.guard(() => schemaFromProtos(proto, importPath), args.usesOf('proto')[0]);
  if (protoset.length === 0) return undefined;
  const { schemaFromProtosets } = await import('../../targets/grpc/protosets.ts');
  return args.problems.guard(() => schemaFromProtosets(protoset));
}

export async function main(args: GrpcArguments): Promise<number> {
  const { flags, problems, operands } = args;
  const shared = await readJobFlags(args, { conditions: flags });
  const [address, method] = operands.length === 2 && !args.hasUnknownFlag ? operands : [];
  if (address === undefined) {
    args.complainOfOperands('grpc takes an address and a method; give HOST:PORT SERVICE/METHOD');
  }
  const channel = await readChannel(args, address);
  const name =
    method === undefined ? undefined : problems.parse({ label: 'the method', text: method }, parseMethodName);

  const text = readData(args);
  const json = problems.guard(() => new RequestJson(text.trim() || '{}'), args.usesOf('data')[0]);
  const schema = await readSchema(args);
  const prepared = schema && name && json && problems.guard(() => prepareCall(schema, name, json));
  const host = flags.authority ?? (channel?.transport.socketPath === undefined ? undefined : 'localhost');
  const hostHeader = (host && problems.guard(() => [checkHeader('host', host)], args.usesOf('authority').at(-1))) || [];
  const headers = readHeaderFlags(args);
  const { maxRetryAfter, tokenCommand, verbose } = flags;
  if (!channel || !name || !json) throw problems.toError();
  const job = finishJob(args, {
    ...shared,
    channel,
    name,
    json,
    prepared,
    headers,
    hostHeader,
    maxRetryAfter,
    tokenCommand,
    verbose,
  });
  return statusOfRun(await runCall(job, args.messages));
}
