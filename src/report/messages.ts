import { STDERR, writeToStderr } from '../system/output.ts';
import { paintFor, printable } from './terminal.ts';

export type Tone = 'dim' | 'green' | 'yellow' | 'red';

/** Writes retryctl's own lines on stderr. */
export class Messages {
  /** Names the job in every line. */
  label: string | undefined;
  #subject: (() => string) | undefined;
  #topicsTold = new Set<string>();

  constructor(readonly write: (text: string) => void = writeToStderr) {}

  /** The same messages, through a writer that keeps them apart from other output, or about one subject. */
  with({ write = this.write, subject }: { write?: (text: string) => void; subject?: () => string }): Messages {
    const messages = new Messages(write);
    [messages.label, messages.#subject, messages.#topicsTold] = [this.label, subject, this.#topicsTold];
    return messages;
  }

  /** True only the first time, for what is said once in a whole job. */
  isNew(topic: string): boolean {
    return !this.#topicsTold.has(topic) && Boolean(this.#topicsTold.add(topic));
  }

  /** One line. It is never wrapped, so it can be found in a log. */
  say(tone: Tone, message: string): void {
    const text = (this.label ? `[${this.label}] ` : '') + (this.#subject ? `${this.#subject()}: ` : '') + message;
    this.write(`${paintFor(STDERR)(tone, 'retryctl:')} ${printable(text)}\n`);
  }
}
