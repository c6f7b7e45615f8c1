// Drops the findings that `--ignore` or a comment names.
import { CODES, type Finding } from '../rules/all-rules.ts';
import { checkIgnoreComment } from '../rules/codes/bad-ignore-comment.ts';
import type { IgnoreComment, IgnoreComments } from './ignore-comments.ts';
import type { Review } from './review.ts';

const names = (comments: readonly IgnoreComment[], { code }: Finding): boolean =>
  comments.some(({ codes }) => codes.includes(code));

export function silenced(review: Review, comments: IgnoreComments, ignored: readonly string[]): Review {
  const commentsAt = (line = 0): readonly IgnoreComment[] => comments.get(line) ?? [];
  const isKept = (finding: Finding): boolean =>
    !ignored.includes(finding.code) &&
    !names(commentsAt(review.line), finding) &&
    !names(commentsAt(finding.line), finding);
  const used = new Set([review, ...review.errors, ...review.warnings].flatMap(({ line }) => commentsAt(line)));
  const mistakes = [...used].flatMap((comment) => checkIgnoreComment(comment, CODES));
  return {
    ...review,
    errors: review.errors.filter(isKept),
    warnings: [...mistakes, ...review.warnings].filter(isKept),
  };
}

/** A finding about a whole file is silenced by a comment anywhere in it. */
export function isFaultSilenced(finding: Finding, comments: IgnoreComments, ignored: readonly string[]): boolean {
  return ignored.includes(finding.code) || names([...comments.values()].flat(), finding);
}
