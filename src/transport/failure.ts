import type { Breakage, RequestOutcome } from '../policy/conditions.ts';

/** curl's exit statuses. */
export const CURL = {
  proxyDns: 5,
  dns: 6,
  connect: 7,
  httpError: 22,
  timeout: 28,
  tls: 35,
  redirects: 47,
  reset: 56,
  certificate: 60,
  encoding: 61,
  tooLarge: 63,
} as const;

/** A request that got no usable response. */
export class RequestFailure extends Error {
  /** The server had answered with a 2xx. */
  followsSuccess = false;

  constructor(
    message: string,
    readonly curlStatus: number,
    readonly outcome: RequestOutcome,
    /** The code of the HTTP/2 RST_STREAM that ended it. */
    readonly resetCode?: number,
  ) {
    super(message);
  }
}

export const broken = (breakage: Breakage, message: string, resetCode?: number): RequestFailure =>
  new RequestFailure(message, CURL.reset, { breakage }, resetCode);

export const timedOut = (breakage: Breakage, message: string): RequestFailure =>
  new RequestFailure(message, CURL.timeout, { breakage, timedOut: true });

export const permanentFailure = (curlStatus: number, message: string): RequestFailure =>
  new RequestFailure(message, curlStatus, { permanent: true });

/** A response that came but cannot be understood, as opposed to one that was cut off. */
export class MalformedResponse extends RequestFailure {
  constructor(message: string, curlStatus: number = CURL.reset) {
    super(message, curlStatus, { breakage: 'reset' });
  }
}

/** A body that cannot be held. */
export class TooLarge extends RequestFailure {
  constructor(message: string) {
    super(message, CURL.tooLarge, { permanent: true });
  }
}

/** Compressed data that stops short in a response that came whole. A proxy may have cut it, or the server sends it so. */
export class UnfinishedEncoding extends RequestFailure {
  constructor() {
    super('the compressed body ends too soon', CURL.reset, { breakage: 'reset' });
  }
}
