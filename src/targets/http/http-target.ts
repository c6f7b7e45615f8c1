import { STATUS_CODES } from 'node:http';
import type { Notifier } from '../../common/notifier.ts';
import type { Attempt, AttemptAbort, ItemTarget } from '../../engine/target.ts';
import { isSuccessStatus } from '../../policy/conditions.ts';
import { acceptsStatus } from '../../policy/success.ts';
import { anonymous } from '../../transport/connect.ts';
import { excerpt, MOST_BYTES, readErrorBody } from '../../transport/error-body.ts';
import { exchange, type Transport } from '../../transport/exchange.ts';
import { CURL, permanentFailure, RequestFailure } from '../../transport/failure.ts';
import type { IdleSockets } from '../../transport/idle-sockets.ts';
import type { Request, Response } from '../../transport/request.ts';
import { hideSecrets, maskHead } from '../../transport/secrets.ts';
import { attemptOf, type Result, resultOfFailure, type RetryRules } from '../request/attempt.ts';
import { chunksOf, type Destination } from './destination.ts';
import { Download } from './download.ts';
import { leadsToResult, MOST_REDIRECTS, type Redirect, REDIRECT_STATUSES, redirected } from './redirect.ts';

export interface HttpOptions extends RetryRules {
  /** Called for each attempt. */
  readonly makeRequest: () => Request;
  readonly transport: Transport;
  readonly followRedirects: boolean;
  /** The method stays the same after a redirect. */
  readonly keepsMethod: boolean;
  readonly decode: boolean;
  readonly destination: Destination;
  /** The destination is a file, so a download is resumed and shows its progress. */
  readonly isDownload: boolean;
  /** The response's heads go in front of its body. */
  readonly includesHeads: boolean;
  /** Takes the last attempt's heads, whether or not it succeeded. */
  readonly headDestination?: Destination | undefined;
  /** Takes the last attempt's error body, in place of stderr. */
  readonly errorDestination?: Destination | undefined;
  readonly notifier: Notifier;
  /** The connections that first attempts share. */
  readonly idleSockets?: IdleSockets | undefined;
}

/** What one attempt has received. */
interface Received {
  readonly heads: Buffer[];
  status?: number;
  /** Holds a whole body, to be delivered if this attempt is the last. */
  body?: Destination;
  errorText?: string;
  /** The start of an error body that is not held. */
  errorBytes?: Buffer;
  /** The last request that was sent, which a redirect may have changed. */
  request?: Request;
}

const describeStatus = (status: number): string => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();

export class HttpTarget implements ItemTarget {
  readonly #options: HttpOptions;
  readonly #download: Download;
  #received: Received = { heads: [] };
  /** The redirects that led from a request which the server has carried out. Later attempts start after them. */
  #redirectsToResult: readonly Redirect[] = [];

  constructor(options: HttpOptions) {
    const { destination, decode, isDownload, notifier } = options;
    this.#options = options;
    const progress = isDownload ? notifier.progress.bind(notifier) : undefined;
    this.#download = new Download(destination, { decode, mayResume: isDownload, progress });
  }

  get #headsToInclude(): Buffer | undefined {
    return this.#options.includesHeads ? Buffer.concat(this.#received.heads) : undefined;
  }

  /** The body that this attempt has received, without any heads. */
  #output(): Iterable<Buffer> {
    const { body, errorBytes = Buffer.alloc(0) } = this.#received;
    return body ? chunksOf(body, this.#headsToInclude?.length ?? 0) : [errorBytes];
  }

  /** Resolves to whether it was cut off. */
  async #receiveError(request: Request, response: Response): Promise<boolean> {
    const { decode, errorDestination } = this.#options;
    if (errorDestination) {
      const download = new Download(errorDestination, { decode, mayResume: false });
      try {
        await download.receive(request, response, this.#headsToInclude);
        this.#received.body = errorDestination;
        return false;
      } catch (error) {
        if (!(error instanceof RequestFailure)) throw error;
        this.#received.errorText = `(the error body is not delivered: ${error.message})`;
        return error.outcome.breakage !== undefined;
      }
    }
    const { bytes, wasCutOff } = await readErrorBody(response, decode);
    this.#received.errorBytes = bytes;
    return wasCutOff;
  }

  async #receive(request: Request, response: Response): Promise<Result | Redirect> {
    const { status, headers, head } = response;
    const received = this.#received;
    received.status = status;
    received.request = request;
    received.heads.push(head);
    const location = REDIRECT_STATUSES.has(status) ? headers.location : undefined;
    if (location !== undefined && this.#options.followRedirects) return { status, location };

    const isRest = this.#download.answersRange(request, status);
    if (isRest || acceptsStatus(this.#options.success, status, isSuccessStatus(status))) {
      await this.#download.receive(request, response, this.#headsToInclude);
      received.body = this.#options.destination;
      // A download that was resumed began with a 200.
      const whole = isRest ? 200 : status;
      return { outcome: { status: whole }, summary: describeStatus(whole), exitStatus: 0, headers };
    }
    const wasCutOff = await this.#receiveError(request, response);
    return {
      // A server that refuses an upload often resets the connection, and that must not count instead of its answer.
      outcome: { status, breakage: wasCutOff && !request.body ? 'reset' : undefined },
      summary: describeStatus(status) + (location === undefined ? '' : '; -L follows redirects'),
      exitStatus: CURL.httpError,
      headers,
    };
  }

  async #fetch(first: Request, abort: AttemptAbort, idleSockets: IdleSockets | undefined): Promise<Result> {
    const { transport, keepsMethod } = this.#options;
    const redirects = [...this.#redirectsToResult];
    let request = redirects.reduce((before, redirect) => redirected(before, redirect, keepsMethod), first);
    while (redirects.length <= MOST_REDIRECTS) {
      const hop = request;
      const sent = { ...hop, headers: [...hop.headers, ...this.#download.rangeHeaders(hop)] };
      // The client certificate is meant for the first origin alone.
      const route = hop.url.origin === first.url.origin ? transport : { ...transport, tls: anonymous(transport.tls) };
      const next = await exchange(sent, route, abort, (response) => this.#receive(hop, response), idleSockets);
      if ('outcome' in next) return next;
      request = redirected(hop, next, keepsMethod);
      redirects.push(next);
      if (hop.method !== 'GET' && leadsToResult(hop, next)) this.#redirectsToResult = [...redirects];
    }
    throw permanentFailure(CURL.redirects, `more than ${MOST_REDIRECTS} redirects`);
  }

  #resultOf(error: unknown): Result {
    if (!(error instanceof RequestFailure)) throw error;
    const failed = resultOfFailure(error, error.curlStatus);
    return error.outcome.breakage
      ? failed
      : { ...failed, outcome: { ...failed.outcome, status: this.#received.status } };
  }

  async attempt(number: number, abort: AttemptAbort): Promise<Attempt> {
    this.#received = { heads: [] };
    const request = this.#options.makeRequest();
    const result = await this.#fetch(request, abort, number === 1 ? this.#options.idleSockets : undefined).catch(
      (error: unknown) => this.#resultOf(error),
    );
    const isBodySpent = request.body?.size === null && this.#redirectsToResult.length === 0;
    const attempt = await attemptOf(
      { ...result, output: this.#output(), isTooLarge: result.isTooLarge || isBodySpent },
      this.#options,
      { request, abort },
    );
    if (attempt.verdict.result !== 'succeeded') this.#holdBack(request);
    return attempt;
  }

  /** A failure's body is not delivered, unless that was asked for. Its start is shown instead. */
  #holdBack(first: Request): void {
    const received = this.#received;
    if (this.#options.errorDestination) return;
    const [bytes] = this.#output();
    const text = maskHead(this.#headsToInclude?.toString() ?? '') + (bytes?.toString('utf8', 0, MOST_BYTES) ?? '');
    received.errorText = excerpt(hideSecrets(text, received.request ?? first), first);
    received.body = undefined;
  }

  discard(): Promise<void> {
    this.#received = { heads: [], errorText: this.#received.errorText };
    this.#options.destination.suspend();
    return Promise.resolve();
  }

  async deliver(): Promise<void> {
    const { headDestination, notifier } = this.#options;
    const { heads, body, errorText } = this.#received;
    for (const head of heads) headDestination?.append(head);
    await headDestination?.commit();
    await body?.commit();
    if (errorText) notifier.quote(errorText);
  }

  close(): void {
    const { destination, headDestination, errorDestination } = this.#options;
    for (const each of [destination, headDestination, errorDestination]) each?.close();
  }
}
