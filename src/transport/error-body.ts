import { RequestFailure } from './failure.ts';
import { readBody } from './read-body.ts';
import type { Response } from './request.ts';
import { hideSecrets, type Sent } from './secrets.ts';

/** The status has decided the outcome, so no more of an error body is read than this. */
export const MOST_BYTES = 1 << 16;
const LONGEST_MS = 2000;

const SHOWN_CHARACTERS = 2000;
const SHOWN_LINES = 20;

/** `wasCutOff` is whether the connection broke before its end. */
export async function readErrorBody(
  response: Response,
  decode: boolean,
): Promise<{ bytes: Buffer; wasCutOff: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  let timer: NodeJS.Timeout | undefined;
  const wasCutOff = await new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, LONGEST_MS, false).unref();
    readBody(response, decode, (chunk) => {
      if (size > MOST_BYTES) return resolve(false);
      chunks.push(Buffer.from(chunk));
      size += chunk.length;
    }).then(
      () => resolve(false),
      (error) => resolve(error instanceof RequestFailure && error.outcome.breakage !== undefined),
    );
  });
  clearTimeout(timer);
  return { bytes: Buffer.concat(chunks), wasCutOff };
}

/** A server's words, cut to a size that suits a log. Secrets are hidden first, so that none is cut in half. */
export function excerpt(text: string, request: Sent): string {
  if (text.includes('\0')) return '(a binary body)';
  const whole = hideSecrets(text, request).trimEnd();
  const shown = whole.slice(0, SHOWN_CHARACTERS).split('\n').slice(0, SHOWN_LINES).join('\n');
  return shown.length < whole.length ? `${shown}\n… (shortened)` : whole;
}
