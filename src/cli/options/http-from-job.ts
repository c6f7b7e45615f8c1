// What of a Cloud Scheduler job's request may be sent.
import type { Notifier } from '../../common/notifier.ts';
import { quote } from '../../common/problems.ts';
import { listWords } from '../../common/words.ts';
import type { JobRequest, Value } from '../../config/declaration.ts';
import { checkHeader, type HeaderEdit, layerHeaders } from '../../transport/headers.ts';
import { type Header, headerValue } from '../../transport/request.ts';
import { isCredential } from '../../transport/secrets.ts';
import type { Arguments } from '../arguments.ts';

/** Cloud Scheduler ignores or replaces these in a job. */
const SET_BY_SCHEDULER =
  /^(host|content-length|user-agent|x-cloudscheduler(-jobname|-scheduletime)?|x-(google|appengine)-.*)$/i;

/** A job's value, unless the file leaves it open. */
export function known<V extends Value>(args: Arguments<unknown>, value: V | undefined, wayOut: string): V | undefined {
  if (!value?.unknown) return value;
  args.problems.add(
    `the job's ${value.label} depends on ${quote(value.unknown)}, which the file does not give; ${wayOut}`,
  );
  return undefined;
}

/** The job's headers, less those that the flags replace and those that must not go to this URL. */
export function readJobHeaders(
  args: Arguments<unknown>,
  job: JobRequest,
  url: URL | undefined,
  own: readonly HeaderEdit[],
  notifier: Notifier,
): Header[] {
  const isJobsOrigin = job.url && URL.canParse(job.url.text) && new URL(job.url.text).origin === url?.origin;
  const isReplaced = ({ label }: Value): boolean => own.some(([name]) => name.toLowerCase() === label.toLowerCase());
  const headers = job.headers.filter((header) => !isReplaced(header) && !SET_BY_SCHEDULER.test(header.label));
  const withheld = isJobsOrigin ? [] : headers.filter(({ label, text }) => isCredential([label, text]));
  if (url && withheld.length > 0) {
    const names = withheld.map(({ label }) => label);
    notifier.note(`left out the job's ${listWords(names, 'and')}, as this URL has another origin; -H adds a header`);
  }
  if (url && job.usesGoogleToken && headerValue(layerHeaders(own), 'authorization') === undefined) {
    notifier.note(
      "the job gets a Google token from its service account, and none is sent here; add -H 'Authorization: Bearer …'",
    );
  }
  return headers
    .filter((header) => !withheld.includes(header) && known(args, header, 'replace or remove it with -H'))
    .map(({ label, text }) => args.problems.guard(() => checkHeader(label, text)))
    .filter((header) => header !== undefined);
}
