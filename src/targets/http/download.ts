import type { Notifier } from '../../common/notifier.ts';
import { noteSpentBuffer } from '../../system/garbage.ts';
import { broken, type RequestFailure } from '../../transport/failure.ts';
import { encodingsOf, readBody } from '../../transport/read-body.ts';
import { splitTarget } from '../../transport/request-target.ts';
import { type Header, headerValue, type Request, type Response } from '../../transport/request.ts';
import type { Destination } from './destination.ts';

/** A file may change again within the second that Last-Modified names, and servers' clocks differ. */
const TRUSTED_AGE_MS = 60_000;

/** A validator that changes whenever a byte does (RFC 9110, sections 8.8 and 13.1.5). */
function strongValidator({ headers }: Response): string | undefined {
  const { etag, date, 'last-modified': modified } = headers;
  if (etag !== undefined) return etag.startsWith('"') ? etag : undefined;
  return Date.parse(date ?? '') - Date.parse(modified ?? '') >= TRUSTED_AGE_MS ? modified : undefined;
}

/** Signed URLs get a new query with each redirect, so that is no part of a resource's identity. */
const resourceOf = ({ url, target }: Request): string => url.origin + splitTarget(target).path;

/** `end` is the offset after its last byte, and `total` is NaN if the server does not know it. */
function byteRangeOf({ headers }: Response): { start: number; end: number; total: number } | undefined {
  const [, first, last, total] = /^bytes[ =](\d+)-(\d+)\/(\d+|\*)$/i.exec(headers['content-range'] ?? '') ?? [];
  return total === undefined ? undefined : { start: Number(first), end: Number(last) + 1, total: Number(total) };
}

function isOnlyAPart(response: Response): boolean {
  const range = byteRangeOf(response);
  return range !== undefined && (range.start > 0 || range.end < range.total);
}

interface PartialFile {
  readonly resource: string;
  readonly validator: string;
  readonly total: number | undefined;
}

/** Collects a successful body, going on from where an earlier attempt broke off if that is certain to be right. */
export class Download {
  #partial: PartialFile | undefined;

  constructor(
    readonly destination: Destination,
    readonly decode: boolean,
    /** Set for a file, which alone is resumed. */
    readonly progress?: Notifier['progress'],
  ) {}

  #resumable(request: Request): PartialFile | undefined {
    return this.destination.size > 0 && this.#partial?.resource === resourceOf(request) ? this.#partial : undefined;
  }

  /** The headers that ask for just the rest. */
  rangeHeaders(request: Request): Header[] {
    const partial = this.#resumable(request);
    if (!partial) return [];
    return [
      ['Range', `bytes=${this.destination.size}-`],
      ['If-Range', partial.validator],
    ];
  }

  /** Whether the status answers our own Range header, so that `receive` must deal with it. */
  answersRange(request: Request, status: number): boolean {
    return this.#resumable(request) !== undefined && (status === 206 || status === 416);
  }

  #startOver(reason: string): RequestFailure {
    this.#partial = undefined;
    return broken('reset', `${reason}, so the download starts over`);
  }

  async #read(response: Response, total: number | undefined): Promise<void> {
    const { destination } = this;
    await readBody(response, this.decode, (chunk) => {
      destination.append(chunk);
      noteSpentBuffer(chunk);
      this.progress?.(destination.size, total);
    });
  }

  async #receiveRest(response: Response): Promise<void> {
    const { validator, total } = this.#partial ?? {};
    const { etag, 'last-modified': modified } = response.headers;
    const range = byteRangeOf(response);
    // A server that ignores If-Range would send part of any file, so it must name the same one.
    const isSameFile = (etag ?? modified) === validator && encodingsOf(response).length === 0;
    const fits = range?.start === this.destination.size && range.total === (total ?? range.total);
    if (response.status !== 206 || !isSameFile || !fits) {
      throw this.#startOver('the server did not send the rest of the same file');
    }
    await this.#read(response, range.total);
    if (this.destination.size !== range.end) throw this.#startOver('the server did not send the range that it named');
    if (range.end !== range.total) throw broken('reset', 'the server sent only part of the rest');
  }

  async #receiveWhole(request: Request, response: Response, heads: Buffer | undefined): Promise<void> {
    const wantsWhole = request.method === 'GET' && !headerValue(request.headers, 'range');
    if (wantsWhole && isOnlyAPart(response)) throw this.#startOver('the server sent only a part of the file');
    const isEncoded = encodingsOf(response).length > 0;
    const length = response.headers['content-length'];
    const total = length === undefined || (isEncoded && this.decode) ? undefined : Number(length);
    const mayResume = this.progress && wantsWhole && response.status === 200 && !isEncoded && !heads;
    const validator = mayResume && strongValidator(response);
    this.#partial = validator ? { resource: resourceOf(request), validator, total } : undefined;
    this.destination.restart();
    if (heads) this.destination.append(heads);
    await this.#read(response, total);
  }

  /** `heads` go in front of the body. */
  async receive(request: Request, response: Response, heads: Buffer | undefined): Promise<void> {
    const isRest = this.answersRange(request, response.status);
    await (isRest ? this.#receiveRest(response) : this.#receiveWhole(request, response, heads));
    // A whole body may still be asked for again, if it is not the one that is wanted.
    this.#partial = undefined;
  }
}
