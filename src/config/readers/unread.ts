// What is said of a policy that is seen, but cannot be read.
import { Unreadable } from '../formats/unreadable-error.ts';

export function notShell(language: string, line: number): Unreadable {
  const cause = `a gcloud command in ${language} is not checked`;
  return new Unreadable(`${cause}; move it to a shell script, or its flags to a --flags-file`, line, true);
}

export function unrendered(line: number | undefined): Unreadable {
  return new Unreadable('this is a template; render it first, as in: helm template . | retryctl check -', line, true);
}

/** The line on which a pattern first matches. */
export function lineOfMatch(text: string, pattern: RegExp): number | undefined {
  const at = text.search(pattern);
  if (at < 0) return undefined;
  let line = 1;
  for (let end = text.indexOf('\n'); end >= 0 && end < at; end = text.indexOf('\n', end + 1)) line += 1;
  return line;
}
