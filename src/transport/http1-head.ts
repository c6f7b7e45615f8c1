// An HTTP/1.1 response's head, on its way from the socket to Node's parser.
import { Socket } from 'node:net';
import type { Connection } from './connection.ts';
import { LARGEST_HEAD } from './request.ts';

const INTERIM = /^\s*HTTP\/\S+ +1(?!01)\d\d/i;

/** The heads at the start of a response, up to the first that is not an interim one. That one may be unfinished. */
function headsIn(text: string): string[] {
  const heads: string[] = [];
  for (const [head] of text.matchAll(/[^]+?(?:\n\r?\n|$)/g)) {
    heads.push(head);
    if (!INTERIM.test(head)) break;
  }
  return heads;
}

/** Takes out two things that curl reads and Node refuses: a space before a colon, and a length that is given again. */
function mended(head: string): string {
  let length: string | undefined;
  const keepFirst = (line: string, value: string): string => {
    if (value === length) return '';
    length ??= value;
    return line.includes(',') ? `Content-Length: ${value}\r\n` : line;
  };
  return head
    .replaceAll(/^([^\s:]+)[ \t]+:/gm, '$1:')
    .replaceAll(/^content-length:[ \t]*(\d+)(?:[ \t]*,[ \t]*\1)*[ \t]*\r?\n/gim, keepFirst);
}

/**
 * Holds back what the socket reads until the head is whole, and passes that on mended. It notes the status even if the
 * rest never comes, or cannot be parsed. Returns a getter of the head as it was sent.
 */
export function mendHead(socket: Socket, connection: Connection): () => Buffer {
  let held: Buffer = Buffer.alloc(0);
  let head = '';
  // oxlint-disable-next-line typescript/unbound-method -- it goes back on a socket
  const { push } = Socket.prototype;
  socket.push = (chunk: Buffer | null): boolean => {
    connection.noteActivity();
    if (chunk) held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    const heads = headsIn(held.toString('latin1', 0, LARGEST_HEAD));
    const last = heads.at(-1) ?? '';
    connection.status ??= Number(/^\s*HTTP\/\S+ +([2-9]\d\d)/i.exec(last)?.[1]) || undefined;
    const isWhole = /\n\r?\n$/.test(last) && !INTERIM.test(last);
    const mayBeHttp = 'HTTP/'.startsWith(last.trimStart().slice(0, 5));
    if (chunk && !isWhole && mayBeHttp && held.length < LARGEST_HEAD) return true;

    socket.push = push;
    head = heads.join('');
    const readable = heads.slice(0, -1).join('') + mended(last);
    const bytes =
      readable === head ? held : Buffer.concat([Buffer.from(readable, 'latin1'), held.subarray(head.length)]);
    const wantsMore = socket.push(bytes);
    return chunk ? wantsMore : socket.push(null);
  };
  return () => Buffer.from(head.trimStart(), 'latin1');
}
