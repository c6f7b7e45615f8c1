import type { CheckResult } from '../../check/check-paths.ts';
import type { Review } from '../../check/review.ts';
import { policyFindings } from '../../check/verdict.ts';
import { formatDuration } from '../../common/duration.ts';
import { placeOf } from '../../common/problems.ts';
import { groupDigits } from '../../common/words.ts';
import { hasSeverity } from '../../rules/all-rules.ts';
import { alignColumns, type Alignment, tableWidth } from '../columns.ts';
import { findingLines } from '../findings.ts';
import { type Page, paragraph, printable, wrap } from '../terminal.ts';
import { type CheckView, summaryOf } from './summary.ts';

const LONGEST_NAME = 40;
const HEADINGS = ['', 'Policy', 'Profile', 'Retries', 'Over', 'Where'];
const ALIGNMENTS: Alignment[] = ['left', 'left', 'left', 'right', 'right'];
const INDENT = '   ';

interface Row {
  readonly mark: string;
  readonly name: string;
  readonly profile: string;
  readonly retries: string;
  readonly time: string;
  readonly place: string;
}

function markOf({ errors, warnings }: Review, { failOn }: CheckView, { paint }: Page): string {
  if (errors.length > 0 || warnings.some(({ code }) => failOn.includes(code))) return paint('red', '✗');
  return warnings.some((finding) => hasSeverity(finding, 'warning')) ? paint('yellow', '!') : paint('green', '✓');
}

function rowOf(review: Review, view: CheckView, page: Page): Row {
  const { name, file, line, policy, totals } = review;
  const unsure = totals === null ? '∞' : '?';
  return {
    mark: markOf(review, view, page),
    name,
    profile: policy.profile,
    retries: totals ? groupDigits(totals.retries) : unsure,
    time: totals?.time === undefined ? unsure : formatDuration(totals.time),
    place: page.paint('dim', printable(placeOf(file, line))),
  };
}

function cellsOf({ mark, name, profile, retries, time, place }: Row): string[] {
  const shortName = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
  return [mark, printable(shortName), profile, retries, time, place];
}

function stacked({ mark, name, profile, retries, time, place }: Row, { width }: Page): string[] {
  const totals = `${profile}, ${retries} ${retries === '1' ? 'retry' : 'retries'} over ${time}`;
  return [`${mark}  ${printable(name)}`, ...wrap(totals, width, INDENT), INDENT + place];
}

/** The first layout that fits: one line for each policy, its place on a second line, or no columns at all. */
function policyLines(rows: readonly Row[], page: Page, columns: number): string[] {
  const whole = [HEADINGS, ...rows.map(cellsOf)];
  const cells = [whole, whole.map((row) => row.slice(0, -1))].find((table) => tableWidth(table) <= columns);
  if (!cells) return rows.flatMap((row) => stacked(row, page));
  const [heading = '', ...lines] = alignColumns(cells, ALIGNMENTS);
  const withPlaces = cells === whole ? lines : rows.map(({ place }, index) => `${lines[index]}\n${INDENT}${place}`);
  return [page.paint('bold', heading), ...withPlaces];
}

/** `columns` is the room for the list of policies, which may be wider than the page's text. */
export function* checkAsTable(result: CheckResult, view: CheckView, page: Page, columns: number): Generator<string> {
  const rows = result.reviews.map((review) => rowOf(review, view, page));
  if (rows.length > 0) yield `${policyLines(rows, page, columns).join('\n')}\n\n`;
  for (const { file, finding } of policyFindings(result)) {
    if (hasSeverity(finding, 'note') && !view.verbose && !view.failOn.includes(finding.code)) continue;
    yield `${findingLines(finding, page, placeOf(file, finding.line), columns).join('\n')}\n\n`;
  }
  yield `${paragraph(summaryOf(result, view), { ...page, width: columns }, 'bold').join('\n')}\n`;
}
