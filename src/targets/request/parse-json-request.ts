import { BadValue, messageOf } from '../../common/problems.ts';

export function parseJson(text: string, wayOut: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // V8 may quote the text, which can hold a secret.
    const fault = messageOf(error).replace(/, (\.{3})?".*/s, '');
    throw new BadValue(`the request is not JSON (${fault}); ${wayOut}`);
  }
}
