import { repeated, text, toggle, under } from './flag.ts';
import { JOB_FLAGS } from './job-flags.ts';
import { POLICY_FLAGS } from './policy-flags.ts';
import { CONNECTION_FLAGS, REQUEST_RETRY_FLAGS, VERBOSE_FLAG } from './request-flags.ts';
import { OUTPUT_FLAGS } from './success-flags.ts';

export const GRPC_FLAGS = {
  ...POLICY_FLAGS,
  attemptDeadline: { ...POLICY_FLAGS.attemptDeadline, aliases: ['--max-time'] },
  ...OUTPUT_FLAGS,
  ...REQUEST_RETRY_FLAGS,
  ...under('The call, as in grpcurl', {
    data: text({ short: '-d', value: 'json', help: 'the request; @file reads a file, and @- stdin ({})', once: true }),
    proto: repeated({
      value: 'file',
      help: 'take the schema from this file, not from server reflection',
      parse: String,
      excludes: ['protoset'],
    }),
    importPath: repeated({
      value: 'dir',
      help: 'where --proto and its imports are found',
      parse: String,
      needs: ['proto'],
    }),
    protoset: repeated({ value: 'file', help: 'take the schema from compiled descriptors', parse: String }),
    plaintext: toggle({ help: 'use no TLS', brief: 'use no TLS', excludes: ['insecure', 'cacert', 'cert', 'key'] }),
    unix: toggle({ help: 'the address is the path of a Unix socket' }),
    authority: text({ value: 'name', help: "the server's name, for :authority and its certificate" }),
    verbose: VERBOSE_FLAG,
    ...CONNECTION_FLAGS,
  }),
  ...JOB_FLAGS,
};
