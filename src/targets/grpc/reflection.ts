import type { Root } from 'protobufjs';
import { BadValue, messageOf } from '../../common/problems.ts';
import { call, type CallContext, CallFailure } from './call.ts';
import { readField, writeField } from './envelope.ts';
import { importsOf, nameOf, schemaFromDescriptors } from './protosets.ts';
import { resultOfStatus } from './status.ts';

/** The messages are the same in both. */
const VERSIONS = ['v1', 'v1alpha'];
/** Field numbers in reflection.proto. */
const QUESTION = { file: 3, symbol: 4 };
const ANSWER = { found: 4 };
const FOUND = { files: 1 };

function questionsAbout(kind: keyof typeof QUESTION, names: readonly string[]): Uint8Array[] {
  return names.map((name) => writeField(QUESTION[kind], [Buffer.from(name)]));
}

/** Learns a schema from the server. What it has learnt is kept from one attempt to the next. */
export class Reflection {
  readonly #files = new Map<string, Uint8Array>();
  readonly #imports = new Set<string>();
  #versions = VERSIONS;

  async #send(questions: readonly Uint8Array[], context: CallContext): Promise<Buffer[]> {
    for (const version of this.#versions) {
      try {
        const path = `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`;
        const answers = await call(context, path, questions);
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
    for (const file of readField(answer, ANSWER.found).flatMap((found) => readField(found, FOUND.files))) {
      this.#files.set(nameOf(file), file);
      for (const imported of importsOf(file)) this.#imports.add(imported);
    }
  }

  /** A schema with these symbols and all that they need, as far as the server knows them. */
  async learn(symbols: readonly string[], context: CallContext): Promise<Root> {
    const asked = new Set<string>();
    try {
      for (let questions = questionsAbout('symbol', symbols); questions.length > 0;) {
        for (const answer of await this.#send(questions, context)) this.#remember(answer);
        const missing = [...this.#imports].filter((name) => !this.#files.has(name) && !asked.has(name));
        for (const name of missing) asked.add(name);
        questions = questionsAbout('file', missing);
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
