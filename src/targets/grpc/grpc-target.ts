import type { Root } from 'protobufjs';
import type { Notifier } from '../../common/notifier.ts';
import { BadValue, messageOf, UsageError } from '../../common/problems.ts';
import type { Attempt, AttemptAbort, Deadline, Target } from '../../engine/target.ts';
import { writeAll } from '../../system/async-output.ts';
import { STDOUT } from '../../system/output.ts';
import { excerpt } from '../../transport/error-body.ts';
import type { HeaderSource } from '../../transport/header-sources.ts';
import type { Header } from '../../transport/request.ts';
import { attemptOf, type Result, type RetryRules } from '../request/attempt.ts';
import { call, type CallContext, CallFailure, type Channel } from './call.ts';
import { metadataOf } from './metadata.ts';
import type { Reflection } from './reflection.ts';
import type { RequestJson } from './request-json.ts';
import { responseJson } from './response-json.ts';
import { type MethodName, type Signature, signatureOf } from './schema.ts';
import { resultOfBadReply, resultOfStatus } from './status.ts';

/** A call that has been checked against its schema. */
export interface PreparedCall extends Signature {
  readonly message: Uint8Array;
}

export function prepareCall(schema: Root, name: MethodName, json: RequestJson): PreparedCall {
  const signature = signatureOf(schema, name);
  return { ...signature, message: json.encode(signature.requestType) };
}

export interface GrpcSettings extends RetryRules {
  readonly channel: Channel;
  readonly headers: readonly HeaderSource[];
  /** The `:authority`, if it is not the URL's. */
  readonly hostHeader: readonly Header[];
  readonly name: MethodName;
  readonly json: RequestJson;
  /** Absent if the schema must come from the server. */
  readonly prepared: PreparedCall | undefined;
}

export class GrpcTarget implements Target {
  #reflection: Reflection | undefined;
  #prepared: PreparedCall | undefined;
  #output = '';
  /** What to show of the response, if the attempt did not succeed. */
  #unwanted: string | undefined;

  constructor(
    readonly settings: GrpcSettings,
    readonly notifier: Notifier,
    readonly token: readonly HeaderSource[] = [],
  ) {
    this.#prepared = settings.prepared;
  }

  async #prepare(context: CallContext): Promise<PreparedCall> {
    const { name, json } = this.settings;
    this.#reflection ??= new (await import('./reflection.ts')).Reflection();
    const schema = await this.#reflection.learn([name.service, ...json.packedTypes], context);
    if (!schema.lookup(name.service)) {
      throw new BadValue(`the server knows no service ${name.service}; check the name, with its package`);
    }
    return prepareCall(schema, name, json);
  }

  async #call(context: CallContext): Promise<Result> {
    const { name } = this.settings;
    this.#prepared ??= await this.#prepare(context);
    const [reply, ...extra] = await call(context, `/${name.service}/${name.method}`, [this.#prepared.message]);
    if (!reply || extra.length > 0) return resultOfBadReply('a unary call must get exactly one message');
    try {
      const learn = async (type: string): Promise<Root | undefined> =>
        this.#reflection?.learn([type], context).catch(() => undefined);
      this.#output = await responseJson(this.#prepared.responseType, reply, learn);
      return resultOfStatus('ok', '');
    } catch (error) {
      return resultOfBadReply(`the response does not fit the schema: ${messageOf(error)}`);
    }
  }

  async attempt(_number: number, abort: AttemptAbort, deadline: Deadline | undefined): Promise<Attempt> {
    const headers = metadataOf(this.settings.hostHeader, this.settings.headers, this.token);
    const request = { target: '', headers, bodyText: this.settings.json.text };
    this.#output = '';
    const result = await this.#call({ ...this.settings.channel, headers, abort, deadline }).catch((error: unknown) => {
      if (error instanceof CallFailure) return error.result;
      throw error instanceof BadValue ? new UsageError([error.message]) : error;
    });
    const output = [Buffer.from(this.#output || result.summary)];
    const summary = excerpt(result.summary, request);
    const attempt = await attemptOf({ ...result, summary, output }, this.settings, request, abort);
    this.#unwanted = attempt.verdict.result === 'succeeded' ? undefined : excerpt(this.#output, request);
    return attempt;
  }

  async deliver(): Promise<void> {
    if (this.#unwanted === undefined) await writeAll(STDOUT, Buffer.from(this.#output));
    else if (this.#unwanted) this.notifier.quote(this.#unwanted);
  }

  close(): void {}
}
