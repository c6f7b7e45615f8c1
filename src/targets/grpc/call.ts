import { systemClock } from '../../common/clock.ts';
import { toMilliseconds } from '../../common/duration.ts';
import { formatSize } from '../../common/sizes.ts';
import type { AttemptAbort, Deadline } from '../../engine/target.ts';
import { bodyOf } from '../../transport/body.ts';
import { exchange, type Transport } from '../../transport/exchange.ts';
import { CURL, RequestFailure, TooLarge } from '../../transport/failure.ts';
import { readBody } from '../../transport/read-body.ts';
import type { Header, Request, Response } from '../../transport/request.ts';
import type { Result } from '../request/attempt.ts';
import { frame, unframe, UnreadableMessage } from './framing.ts';
import { resultOfBadReply, resultOfBreakage, resultOfResponse } from './status.ts';

export interface Channel {
  readonly url: URL;
  readonly transport: Transport;
  readonly maxBuffer: number;
  /** How the user asks for no TLS, if not with `--plaintext`. */
  readonly plaintextSpelling?: string;
}

/** What the calls of one attempt share. */
export interface CallContext extends Channel {
  readonly headers: readonly Header[];
  readonly abort: AttemptAbort;
  /** What is left of it is told to the server, so that it can stop working when we stop waiting. */
  readonly deadline: Deadline | undefined;
}

/** Ends a call whose status is not OK. */
export class CallFailure extends Error {
  constructor(readonly result: Result) {
    super(result.summary);
  }
}

/** A response is decoded in memory, and its JSON must fit one string. */
export const LARGEST_MESSAGE = 256 << 20;
const MOST_TIMEOUT_UNITS = 99_999_999;

function timeoutHeader({ at }: Deadline): Header {
  const milliseconds = Math.max(1, toMilliseconds(at - systemClock.now()));
  const minutes = Math.min(Math.ceil(milliseconds / 60_000), MOST_TIMEOUT_UNITS);
  return ['grpc-timeout', milliseconds <= MOST_TIMEOUT_UNITS ? `${milliseconds}m` : `${minutes}M`];
}

async function receive(response: Response, maxBuffer: number): Promise<Buffer[]> {
  const limit = Math.min(maxBuffer, LARGEST_MESSAGE);
  const chunks: Buffer[] = [];
  let size = 0;
  const keep = (chunk: Buffer): void => {
    size += chunk.length;
    if (size > limit) {
      throw new TooLarge(`the response passed ${formatSize(limit)}, the most that is held (see --max-buffer)`);
    }
    chunks.push(chunk);
  };
  const trailers = response.status === 200 ? await readBody(response, false, keep) : {};
  const result = resultOfResponse(response.status, { ...response.headers, ...trailers });
  if (result.exitStatus !== 0) throw new CallFailure(result);
  return unframe(Buffer.concat(chunks), String(response.headers['grpc-encoding']), limit);
}

/** Sends the messages as one request on a new connection, and resolves to the replies. Throws CallFailure. */
export async function call(context: CallContext, path: string, messages: readonly Uint8Array[]): Promise<Buffer[]> {
  const { url, headers, transport, deadline, maxBuffer, abort, plaintextSpelling = '--plaintext' } = context;
  const request: Request = {
    url,
    target: path,
    method: 'POST',
    headers: [...(deadline ? [timeoutHeader(deadline)] : []), ...headers],
    body: bodyOf(Buffer.concat(messages.flatMap(frame))),
  };
  try {
    return await exchange(request, transport, abort, (response) => receive(response, maxBuffer));
  } catch (error) {
    if (error instanceof UnreadableMessage) throw new CallFailure(resultOfBadReply(error.message));
    if (!(error instanceof RequestFailure)) throw error;
    const result = resultOfBreakage(error);
    const hint = error.curlStatus === CURL.tls ? `; a server without TLS needs ${plaintextSpelling}` : '';
    throw new CallFailure({ ...result, summary: result.summary + hint });
  }
}
