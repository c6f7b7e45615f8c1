/** Runs pieces of work in the order in which they are given, each once the one before has ended. */
export class OneAtATime {
  #unfinished = 0;
  #last: Promise<unknown> = Promise.resolve();

  get isBusy(): boolean {
    return this.#unfinished > 0;
  }

  run(work: () => void | Promise<void>): Promise<void> {
    this.#unfinished += 1;
    const done = this.#last.then(work);
    const noteEnd = (): void => void (this.#unfinished -= 1);
    this.#last = done.then(noteEnd, noteEnd);
    return done;
  }
}
