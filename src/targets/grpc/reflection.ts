import type { Root } from 'protobufjs';
import { BadValue, messageOf } from '../../common/problems.ts';
import { call, type CallContext, CallFailure } from './call.ts';
import { decode, encode, type Question, schemaFromDescriptors } from './descriptors.ts';
import { resultOfStatus } from './status.ts';

/** The messages are the same in both. */
const VERSIONS = ['v1', 'v1alpha'];

/** Learns a schema from the server. What it has learnt is kept from one attempt to the next. */
export class Reflection {
  readonly #files = new Map<string, Uint8Array>();
  readonly #imports = new Set<string>();
  #versions = VERSIONS;

  async #send(questions: readonly Question[], context: CallContext): Promise<Buffer[]> {
    const messages = questions.map((question) => encode('Question', question));
    for (const version of this.#versions) {
      try {
        const path = `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`;
        const answers = await call(context, path, messages);
        this.#versions = [version];
        return answers;
      } catch (error) {
        if (!(error instanceof CallFailure)) throw error;
        if (error.result.exitStatus === resultOfStatus('unimplemented', '').exitStatus) continue;
        throw new CallFailure({ ...error.result, summary: `asking for the schema: ${error.result.summary}` });
      }
    }
    throw new BadValue('the server has no reflection; give the schema with --proto or --protoset');
  }

  #remember(answer: Buffer): void {
    for (const bytes of decode('Answer', answer).found?.files ?? []) {
      const { name, imports } = decode('FileHead', bytes);
      this.#files.set(name, bytes);
      for (const imported of imports) this.#imports.add(imported);
    }
  }

  /** A schema with these symbols and all that they need, as far as the server knows them. */
  async learn(symbols: readonly string[], context: CallContext): Promise<Root> {
    const asked = new Set<string>();
    try {
      for (let questions: Question[] = symbols.map((symbol) => ({ symbol })); questions.length > 0;) {
        for (const answer of await this.#send(questions, context)) this.#remember(answer);
        const missing = [...this.#imports].filter((name) => !this.#files.has(name) && !asked.has(name));
        for (const name of missing) asked.add(name);
        questions = missing.map((file) => ({ file }));
      }
      return schemaFromDescriptors(this.#files.values());
    } catch (error) {
      if (error instanceof CallFailure || error instanceof BadValue) throw error;
      throw new BadValue(
        `the server's schema cannot be read (${messageOf(error)}); give one with --proto or --protoset`,
      );
    }
  }
}
