// Whether a text that cannot be parsed seems to hold a policy.
import type { Declaration } from '../declaration.ts';
import { outlinesOf } from '../formats/outline.ts';
import { Unreadable } from '../formats/unreadable-error.ts';
import { GCLOUD_COMMAND, TERRAFORM_RESOURCE } from '../prefilters.ts';
import type { Context } from '../services/service.ts';
import { declarationsIn } from './recognize.ts';
import { lineOfMatch, unrendered } from './unread.ts';

/** The line of the first one. */
export function seemingPolicyIn(source: Context): number | undefined {
  const line = lineOfMatch(source.text, GCLOUD_COMMAND) ?? lineOfMatch(source.text, TERRAFORM_RESOURCE);
  if (line) return line;
  for (const outline of outlinesOf(source.text)) {
    try {
      const [first] = declarationsIn(outline, source);
      if (first) return first.line;
    } catch (error) {
      // It is a policy, of more than one possible service.
      if (!(error instanceof Unreadable)) throw error;
      return outline.line;
    }
  }
  return undefined;
}

export function readTemplate(source: Context): Declaration[] {
  const line = seemingPolicyIn(source);
  if (line) throw unrendered(line);
  return [];
}
