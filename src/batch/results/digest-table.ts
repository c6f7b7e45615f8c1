import { createHash } from 'node:crypto';

/** Three words of digest, one that tells apart the entries of one text, and the value. A slot whose value is 0 is free. */
const WORDS = 5;
const FULLEST = 0.7;

export type Digest = Buffer;
/** As UTF-16, which tells apart even the bytes that are not UTF-8. */
export const digestOf = (text: string): Digest => createHash('sha256').update(text, 'utf16le').digest();

/** A number for each text and index, in at most 60 bytes however long the text is. */
export class DigestTable {
  #words = new Uint32Array(1024 * WORDS);
  #count = 0;

  /** Where the entry is, or belongs. */
  #find(a: number, b: number, c: number, index: number): number {
    const words = this.#words;
    for (
      let at = (((a + Math.imul(index, 0x9e3779b1)) >>> 0) % (words.length / WORDS)) * WORDS;
      ;
      at = (at + WORDS) % words.length
    ) {
      if (
        words[at + 4] === 0 ||
        (words[at] === a && words[at + 1] === b && words[at + 2] === c && words[at + 3] === index)
      ) {
        return at;
      }
    }
  }

  #put(a = 0, b = 0, c = 0, index = 0, value = 0): void {
    const at = this.#find(a, b, c, index);
    if (this.#words[at + 4] === 0) this.#count += 1;
    this.#words.set([a, b, c, index, value], at);
  }

  /** 0 if there is none. */
  get(digest: Digest, index = 0): number {
    return (
      this.#words[this.#find(digest.readUInt32LE(0), digest.readUInt32LE(4), digest.readUInt32LE(8), index) + 4] ?? 0
    );
  }

  /** The value must be above 0. */
  set(digest: Digest, index: number, value: number): void {
    this.#put(digest.readUInt32LE(0), digest.readUInt32LE(4), digest.readUInt32LE(8), index, value);
    const old = this.#words;
    if (this.#count * WORDS < old.length * FULLEST) return;
    [this.#words, this.#count] = [new Uint32Array(old.length * 2), 0];
    for (let at = 0; at < old.length; at += WORDS) {
      if (old[at + 4] !== 0) this.#put(old[at], old[at + 1], old[at + 2], old[at + 3], old[at + 4]);
    }
  }
}
