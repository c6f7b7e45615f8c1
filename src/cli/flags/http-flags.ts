import { EACH_FLAGS } from './each-flags.ts';
import { repeated, text, toggle, under, unparsed } from './flag.ts';
import { JOB_FLAGS } from './job-flags.ts';
import { POLICY_FLAGS } from './policy-flags.ts';
import { CONNECTION_FLAGS, LOCATION_FLAG, REQUEST_RETRY_FLAGS, USER_FLAG, VERBOSE_FLAG } from './request-flags.ts';
import { SUCCESS_FLAGS } from './success-flags.ts';

/** A request has one body, so each of these excludes the later ones. */
const WHOLE_BODIES = ['form', 'uploadFile', 'messageBody', 'messageBodyFromFile'];
/** `-d` and its variants add up. */
const DATA = { excludes: ['json', ...WHOLE_BODIES], replaces: ['data', 'dataBinary', 'dataRaw', 'dataUrlencode'] };

export const HTTP_FLAGS = {
  ...POLICY_FLAGS,
  attemptDeadline: { ...POLICY_FLAGS.attemptDeadline, short: '-m', aliases: ['--max-time'] },
  ...SUCCESS_FLAGS,
  ...REQUEST_RETRY_FLAGS,
  ...under('What is retried', {
    idempotent: toggle({ help: 'sending this POST or PATCH twice does no harm, so it may be sent again after a 2xx' }),
  }),
  ...under('The request, as in curl', {
    url: unparsed({ value: 'url', help: 'the URL, in place of the operand', replaces: ['uri', 'operands'] }),
    request: unparsed({ short: '-X', value: 'method', help: 'the method (GET, or POST with a body)' }),
    data: repeated({
      short: '-d',
      value: 'data',
      help: 'the body; @file or @- (stdin) is sent unchanged',
      parse: String,
      ...DATA,
    }),
    dataBinary: repeated({ value: 'data', parse: String, ...DATA }),
    dataRaw: repeated({ value: 'data', parse: String, ...DATA }),
    json: repeated({
      value: 'data',
      help: 'like -d, with the headers for JSON',
      parse: String,
      excludes: WHOLE_BODIES,
    }),
    dataUrlencode: repeated({
      value: 'data',
      help: 'like -d, but encodes name=text or name@file',
      parse: String,
      ...DATA,
    }),
    get: toggle({ short: '-G', help: 'put the data in the query of a GET', excludes: WHOLE_BODIES }),
    form: repeated({
      short: '-F',
      value: 'field',
      help: 'a multipart field: name=text or name=@file',
      parse: String,
      excludes: WHOLE_BODIES.slice(1),
    }),
    uploadFile: unparsed({
      short: '-T',
      value: 'file',
      help: 'PUT this file, or - for stdin',
      once: true,
      excludes: WHOLE_BODIES.slice(2),
    }),
    head: toggle({
      short: '-I',
      help: 'send a HEAD request, and print the head',
      replaces: ['request', 'httpMethod', 'json', ...WHOLE_BODIES],
    }),
    cookie: repeated({ short: '-b', value: 'cookies', help: "'name=value; other=value'", parse: String }),
    userAgent: text({ short: '-A', value: 'name', help: 'the User-Agent header' }),
    referer: text({ short: '-e', value: 'url', help: 'the Referer header' }),
    user: USER_FLAG,
    output: unparsed({
      short: '-o',
      value: 'file',
      help: 'replace this file with the body, on success only',
      once: true,
      excludes: ['remoteName'],
    }),
    remoteName: toggle({ short: '-O', help: "like -o, under the last segment of the URL's path" }),
    skipExisting: toggle({
      help: 'if the file of -o or -O exists, send nothing, and count that as success',
      excludes: ['clobber'],
      needs: ['output', 'remoteName'],
    }),
    clobber: toggle({ help: 'let -O replace files under --each, as it does without' }),
    include: toggle({ short: '-i', help: "put the response's head in front of its body" }),
    dumpHeader: unparsed({ short: '-D', value: 'file', help: "write the last attempt's head here", once: true }),
    failWithBody: toggle({ help: 'deliver the last error body too, and still exit 22' }),
    verbose: VERBOSE_FLAG,
    location: LOCATION_FLAG,
    compressed: toggle({ help: 'ask for a compressed body, and decompress it' }),
    http2: toggle({ help: 'use HTTP/2, with prior knowledge on http://' }),
    http2PriorKnowledge: toggle({ replaces: ['http2'] }),
    unixSocket: text({ value: 'file', help: "connect to this socket, not to the URL's host" }),
    ...CONNECTION_FLAGS,
    fail: toggle({ short: '-f', help: 'changes nothing, like -s, -S and -g, so that a pasted -fsSL works' }),
    globoff: toggle({ short: '-g' }),
    silent: toggle({ short: '-s' }),
    showError: toggle({ short: '-S' }),
  }),
  ...under('The request, as in gcloud', {
    uri: unparsed({ value: 'url', help: 'the URL, with POST as the default method', replaces: ['operands'] }),
    httpMethod: unparsed({ value: 'method', help: 'the method', replaces: ['request'] }),
    headers: repeated({ value: 'list', help: 'Name=value,Other=value', parse: String, replaces: ['header'] }),
    messageBody: unparsed({ value: 'text', help: 'the body', once: true, excludes: WHOLE_BODIES.slice(3) }),
    messageBodyFromFile: unparsed({ value: 'file', help: 'the body, from a file or - for stdin', once: true }),
  }),
  ...EACH_FLAGS,
  ...JOB_FLAGS,
};
