import { isUtf8 } from 'node:buffer';
import { type IncomingHttpHeaders, STATUS_CODES } from 'node:http';
import { sleepUntil, systemClock } from '../../common/clock.ts';
import { formatDuration } from '../../common/duration.ts';
import type { Notifier } from '../../common/notifier.ts';
import type { Attempt, AttemptAbort, Deadline, ItemTarget } from '../../engine/target.ts';
import { isSuccessStatus } from '../../policy/conditions.ts';
import { acceptsStatus, hasOutputConditions } from '../../policy/success.ts';
import { chunksOf, type Spool } from '../../system/spool/spool.ts';
import { textToSearch } from '../../transport/body.ts';
import { anonymous } from '../../transport/connect.ts';
import { excerpt, MOST_BYTES, readErrorBody } from '../../transport/error-body.ts';
import { exchange, type Transport } from '../../transport/exchange.ts';
import { CURL, permanentFailure, RequestFailure } from '../../transport/failure.ts';
import type { IdleSockets } from '../../transport/idle-sockets.ts';
import { encodingsOf } from '../../transport/read-body.ts';
import { isIdempotent, type Request, type Response } from '../../transport/request.ts';
import { retryAfterOf } from '../../transport/retry-after.ts';
import { hideSecrets, maskHead, type Sent } from '../../transport/secrets.ts';
import { attemptOf, type Result, resultOfFailure, type RetryRules } from '../request/attempt.ts';
import type { Destination } from './destination.ts';
import { Download } from './download.ts';
import {
  addressToPoll,
  leadsToResult,
  MOST_REDIRECTS,
  type Redirect,
  REDIRECT_STATUSES,
  redirected,
} from './redirect.ts';

/** What all of a job's requests share. */
export interface HttpSettings extends RetryRules {
  readonly transport: Transport;
  readonly followRedirects: boolean;
  /** The method stays the same after a redirect. */
  readonly keepsMethod: boolean;
  readonly decode: boolean;
  /** The destination is a file, so a download is resumed and shows its progress. */
  readonly isDownload: boolean;
  /** The response's heads go in front of its body. */
  readonly includesHeads: boolean;
}

/** What is one run's own. */
export interface HttpRun {
  /** Called for each attempt. */
  readonly makeRequest: () => Request;
  readonly destination: Destination;
  /** Bodies follow each other on stdout, where JSON is read a line at a time. */
  readonly endsJsonInNewline?: boolean;
  /** Takes the last attempt's heads, whether or not it succeeded. */
  readonly headDestination?: Destination | undefined;
  /** Takes the last attempt's error body, in place of stderr. */
  readonly errorDestination?: Destination | undefined;
  /** Gets the body of each attempt that fails, in place of the one before. That of an error is masked. */
  readonly failedOutput?: Spool | undefined;
  readonly notifier: Notifier;
  /** The connections that first attempts share. */
  readonly idleSockets?: IdleSockets | undefined;
}

/** What one attempt has received. */
interface Received {
  readonly heads: Buffer[];
  status?: number;
  headers?: IncomingHttpHeaders;
  /** Holds a whole body, to be delivered if this attempt is the last. */
  body?: Destination;
  errorText?: string;
  /** The start of an error body that is not held. */
  errorBytes?: Buffer;
  /** The last request got a 2xx, even if the rest of its answer never came. */
  hasSuccessStatus?: boolean;
  readonly redirects: Redirect[];
  /** The last request that was sent, which a redirect may have changed. */
  request?: Request;
}

const NEWLINE = Buffer.from('\n');

const describeStatus = (status: number): string => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();

export class HttpTarget implements ItemTarget {
  isCarriedOut = false;
  readonly #download: Download;
  #received: Received = { heads: [], redirects: [] };
  /** The redirects that lead from a request which the server has carried out. Later attempts start after them. */
  #redirectsToResult: readonly Redirect[] = [];

  constructor(
    readonly settings: HttpSettings,
    readonly run: HttpRun,
  ) {
    const [{ decode, isDownload }, { destination, notifier }] = [settings, run];
    const progress = isDownload ? notifier.progress.bind(notifier) : undefined;
    this.#download = new Download(destination, decode, progress);
  }

  get #headsToInclude(): Buffer | undefined {
    return this.settings.includesHeads ? Buffer.concat(this.#received.heads) : undefined;
  }

  /** The body that this attempt has received, without any heads. */
  #output(): Iterable<Buffer> {
    const { body, errorBytes = Buffer.alloc(0) } = this.#received;
    return body ? chunksOf(body, this.#headsToInclude?.length ?? 0) : [errorBytes];
  }

  /** Resolves to whether it was cut off. */
  async #receiveError(request: Request, response: Response): Promise<boolean> {
    const [{ decode }, { errorDestination }] = [this.settings, this.run];
    if (errorDestination) {
      const download = new Download(errorDestination, decode);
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

  #endJsonInNewline(response: Response): void {
    const [{ decode }, { destination }] = [this.settings, this.run];
    const isJson = /^[^;]*json\s*(;|$)/i.test(response.headers['content-type'] ?? '');
    if (!isJson || destination.size === 0 || (!decode && encodingsOf(response).length > 0)) return;
    if (destination.read(destination.size - 1)[0] !== NEWLINE[0]) destination.append(NEWLINE);
  }

  async #receive(request: Request, response: Response): Promise<Result | Redirect> {
    const { status, headers, head } = response;
    const received = this.#received;
    received.status = status;
    received.headers = headers;
    received.heads.push(head);
    received.hasSuccessStatus = isSuccessStatus(status);
    const location = REDIRECT_STATUSES.has(status) ? headers.location : undefined;
    if (location !== undefined && this.settings.followRedirects) {
      return { status, location, keepsMethod: this.settings.keepsMethod };
    }

    const isRest = this.#download.answersRange(request, status);
    if (isRest || acceptsStatus(this.settings.success, status, isSuccessStatus(status))) {
      await this.#download.receive(request, response, this.#headsToInclude);
      if (this.run.endsJsonInNewline) this.#endJsonInNewline(response);
      received.body = this.run.destination;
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

  /** Waits as long as a redirect asks. Resolves to a failure if that is longer than is allowed. */
  async #waitToFollow({ status }: Redirect, abort: AttemptAbort, deadline?: Deadline): Promise<Result | undefined> {
    const { headers = {} } = this.#received;
    const wait = retryAfterOf(headers, Date.now());
    if (!wait) return undefined;
    const until = systemClock.now() + wait;
    if (wait > this.settings.maxRetryAfter || (deadline && until >= deadline.at)) {
      return { outcome: { status }, summary: describeStatus(status), exitStatus: CURL.httpError, headers };
    }
    this.run.notifier.note(`following a redirect in ${formatDuration(wait)}, as the server asks`);
    await sleepUntil(systemClock, until, abort);
    return undefined;
  }

  async #fetch(first: Request, abort: AttemptAbort, deadline?: Deadline, idleSockets?: IdleSockets): Promise<Result> {
    const { transport } = this.settings;
    const { redirects } = this.#received;
    let request = redirects.reduce(redirected, first);
    while (redirects.length <= MOST_REDIRECTS) {
      const hop = (this.#received.request = request);
      const sent = { ...hop, headers: [...hop.headers, ...this.#download.rangeHeaders(hop)] };
      // The client certificate is meant for the first origin alone.
      const route = hop.url.origin === first.url.origin ? transport : { ...transport, tls: anonymous(transport.tls) };
      const next = await exchange(sent, route, abort, (response) => this.#receive(hop, response), idleSockets);
      if ('outcome' in next) return next;
      request = redirected(hop, next);
      redirects.push(next);
      if (hop.method !== 'GET' && leadsToResult(hop, next)) this.#redirectsToResult = [...redirects];
      const refusal = await this.#waitToFollow(next, abort, deadline);
      if (refusal) return refusal;
    }
    throw permanentFailure(CURL.redirects, `more than ${MOST_REDIRECTS} redirects`);
  }

  #resultOf(error: unknown, first: Request): Result {
    this.#received.hasSuccessStatus ||= error instanceof RequestFailure && error.followsSuccess;
    this.isCarriedOut ||= this.#received.hasSuccessStatus && !isIdempotent(first);
    if (!(error instanceof RequestFailure)) throw error;
    const failed = resultOfFailure(error, error.curlStatus);
    return error.outcome.breakage
      ? failed
      : { ...failed, outcome: { ...failed.outcome, status: this.#received.status } };
  }

  /** A POST or PATCH that got a 2xx is not sent again. Later attempts poll the address that it named, or there are none. */
  #afterCarryingOut(attempt: Attempt, request: Request): Attempt {
    const { headers = {}, redirects } = this.#received;
    const address = attempt.outcome === 'unmet' ? addressToPoll(request, headers) : undefined;
    if (address) this.#redirectsToResult = [...redirects, address];
    return address || attempt.verdict.result !== 'retryable'
      ? attempt
      : { ...attempt, verdict: { result: 'carried-out' } };
  }

  async attempt(number: number, abort: AttemptAbort, deadline: Deadline | undefined): Promise<Attempt> {
    const received: Received = (this.#received = { heads: [], redirects: [...this.#redirectsToResult] });
    const first = this.run.makeRequest();
    const idleSockets = number === 1 ? this.run.idleSockets : undefined;
    const result = await this.#fetch(first, abort, deadline, idleSockets).catch((error: unknown) =>
      this.#resultOf(error, first),
    );
    const last = received.request ?? first;
    const outcome = { ...result.outcome, isUnsafeToRepeat: !isIdempotent(last) };
    const mayFail = result.exitStatus !== 0 || hasOutputConditions(this.settings.success);
    const sent = { ...first, bodyText: mayFail ? await textToSearch(first.body) : undefined };
    const judged = await attemptOf({ ...result, outcome, output: this.#output() }, this.settings, sent, abort);
    const isDone = received.hasSuccessStatus === true && !judged.failsOnOutput;
    this.isCarriedOut ||= isDone && !isIdempotent(first);
    if (judged.verdict.result === 'succeeded') return judged;
    this.#holdBack(sent);
    const attempt = isDone && outcome.isUnsafeToRepeat ? this.#afterCarryingOut(judged, last) : judged;
    const isBodySpent = first.body?.size === null && this.#redirectsToResult.length === 0;
    return isBodySpent ? { ...attempt, verdict: { ...attempt.verdict, result: 'buffer-exceeded' } } : attempt;
  }

  /** A failure's body is not delivered, unless that was asked for. Its start is shown instead. */
  #holdBack(first: Sent): void {
    const received = this.#received;
    if (this.run.errorDestination) return;
    const hide = (text: string): string => hideSecrets(hideSecrets(text, received.request ?? first), first);
    const { body, errorBytes = Buffer.alloc(0) } = received;
    const encoding = isUtf8(errorBytes) ? 'utf8' : 'latin1';
    this.run.failedOutput?.replaceWith(
      body ? chunksOf(body, 0) : [Buffer.from(hide(errorBytes.toString(encoding)), encoding)],
    );
    const [bytes] = this.#output();
    const text = maskHead(this.#headsToInclude?.toString() ?? '') + (bytes?.toString('utf8', 0, MOST_BYTES) ?? '');
    received.errorText = excerpt(hideSecrets(text, received.request ?? first), first);
    received.body = undefined;
  }

  discard(): Promise<void> {
    this.#received = { heads: [], redirects: [], errorText: this.#received.errorText };
    this.run.destination.suspend();
    return Promise.resolve();
  }

  async deliver(): Promise<void> {
    const { headDestination, notifier } = this.run;
    const { heads, body, errorText } = this.#received;
    for (const head of heads) headDestination?.append(head);
    await headDestination?.commit();
    await body?.commit();
    if (errorText) notifier.quote(errorText);
  }

  close(): void {
    const { destination, headDestination, errorDestination } = this.run;
    for (const each of [destination, headDestination, errorDestination]) each?.close();
  }
}
