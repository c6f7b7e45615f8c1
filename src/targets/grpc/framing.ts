// gRPC's framing of messages in a body.
import { messageOf } from '../../common/problems.ts';
import { formatSize } from '../../common/sizes.ts';
import { codeOf } from '../../system/errors.ts';

/** A flag for compression, and the message's length. */
const PREFIX_SIZE = 5;

export class UnreadableMessage extends Error {}

export function frame(message: Uint8Array): Uint8Array[] {
  const prefix = Buffer.alloc(PREFIX_SIZE);
  prefix.writeUInt32BE(message.length, 1);
  return [prefix, message];
}

async function decompress(message: Buffer, encoding: string, limit: number): Promise<Buffer> {
  if (encoding !== 'gzip' && encoding !== 'deflate') {
    throw new UnreadableMessage('a message is compressed in a way that was not offered');
  }
  try {
    return (await import('node:zlib')).unzipSync(message, { maxOutputLength: Math.max(1, limit) });
  } catch (error) {
    const isTooLarge = codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
    const fault = isTooLarge ? `passes ${formatSize(limit)} (see --max-buffer)` : `is broken: ${messageOf(error)}`;
    throw new UnreadableMessage(`a compressed message ${fault}`);
  }
}

/** `limit` bounds the messages' size together, once they are decompressed. */
export async function unframe(bytes: Buffer, encoding: string, limit: number): Promise<Buffer[]> {
  const messages: Buffer[] = [];
  for (let start = 0, end = 0, room = limit; start < bytes.length; start = end) {
    end = start + PREFIX_SIZE + (start + PREFIX_SIZE <= bytes.length ? bytes.readUInt32BE(start + 1) : 0);
    if (end > bytes.length) throw new UnreadableMessage('a message is shorter than its stated length');
    const sent = bytes.subarray(start + PREFIX_SIZE, end);
    const message = bytes[start] === 0 ? sent : await decompress(sent, encoding, room);
    messages.push(message);
    room -= message.length;
  }
  return messages;
}
