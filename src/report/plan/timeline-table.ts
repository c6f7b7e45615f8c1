import { formatDuration, formatRounded, MILLISECOND, type Nanos } from '../../common/duration.ts';
import { groupDigits } from '../../common/words.ts';
import type { Plan } from '../../plan/preview.ts';
import { nameOutcome } from '../../policy/conditions.ts';
import type { Retry } from '../../policy/timeline.ts';
import type { Phase } from '../../policy/waits/stretch.ts';
import { alignColumns, type Alignment, COLUMN_GAP, tableWidth } from '../columns.ts';
import { type Page, type Paint, paragraph } from '../terminal.ts';
import type { Row } from './timeline-rows.ts';

interface Column {
  readonly title: string;
  readonly alignment: Alignment;
  /** The first attempt comes as retry 0. */
  readonly cell: (row: Retry) => string;
}

const PHASE_COLOURS: Record<Phase, 'green' | 'cyan' | 'blue' | 'magenta' | 'yellow'> = {
  initial: 'green',
  doubling: 'cyan',
  linear: 'blue',
  growing: 'cyan',
  fixed: 'cyan',
  capped: 'magenta',
  last: 'yellow',
};
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];
const NARROWEST_BAR = 5;
const WIDEST_BAR = 32;
const FIRST_ATTEMPT: Retry = { retry: 0n, wait: 0n, at: 0n, phase: 'initial' };

function formatRange(low: Nanos, high: Nanos, needsRounding: boolean): string {
  if (low < high) return `${formatRounded(low)} – ${formatRounded(high)}`;
  return needsRounding ? formatRounded(high) : formatDuration(high);
}

/** The same retry if jitter makes every wait its shortest. One that is drawn or shortened has no range. */
function soonest(plan: Plan, row: Retry): Pick<Retry, 'wait' | 'at'> {
  if (plan.isDrawn || row.retry === 0n || row.phase === 'last') return row;
  return plan.shortestTimeline.retryAt(row.retry);
}

/** In the order in which a narrow terminal keeps them. */
function columnsOf(plan: Plan, paint: Paint): Column[] {
  const { timeline, request } = plan;
  const start = request.start ?? plan.overlap?.start;
  const span = (row: Retry, part: 'wait' | 'at'): string =>
    formatRange(soonest(plan, row)[part], row[part], plan.needsRounding);
  const columns: Column[] = [
    { title: 'Attempt', alignment: 'right', cell: ({ retry }) => groupDigits(retry + 1n) },
    { title: 'Wait', alignment: 'right', cell: (row) => (row.retry === 0n ? '' : span(row, 'wait')) },
    { title: 'Starts at', alignment: 'right', cell: (row) => span(row, 'at') },
  ];
  if (start !== undefined) {
    const cell = ({ at }: Retry): string => request.wallClock.format(start + Number(at / MILLISECOND));
    columns.push({ title: request.wallClock.zoneName, alignment: 'left', cell });
  }
  if (request.outcomes) {
    const cell = ({ retry }: Retry): string => nameOutcome(timeline.outcomeOf(retry + 1n) ?? {});
    columns.push({ title: 'Outcome', alignment: 'left', cell });
  }
  const phase = (row: Retry): string => (row.retry === 0n ? '' : paint(PHASE_COLOURS[row.phase], row.phase));
  return [...columns, { title: 'Phase', alignment: 'left', cell: phase }];
}

/** Solid for the part of the wait that is certain, and shaded for the part that jitter may take away. */
function bar(certain: Nanos, wait: Nanos, longest: Nanos, width: number): string {
  if (wait === 0n) return '';
  const eighthsOf = (length: Nanos): number => Math.max(1, Number((length * BigInt(8 * width)) / longest));
  if (certain === wait) return '█'.repeat(Math.floor(eighthsOf(wait) / 8)) + (EIGHTHS[eighthsOf(wait) % 8] ?? '');
  return '█'.repeat(Math.floor(eighthsOf(certain) / 8)).padEnd(Math.ceil(eighthsOf(wait) / 8), '░');
}

export function timelineTable(plan: Plan, rows: readonly Row[], page: Page): string[] {
  const { paint, width } = page;
  const retries = [FIRST_ATTEMPT, ...rows.filter((row) => typeof row !== 'string')];
  const columns = columnsOf(plan, paint);
  const cells = [columns.map(({ title }) => title), ...retries.map((row) => columns.map(({ cell }) => cell(row)))];
  for (let kept = columns.length; kept > 2 && tableWidth(cells) > width; kept -= 1) for (const row of cells) row.pop();

  const alignments = columns.slice(0, cells[0]?.length).map(({ alignment }) => alignment);
  const textWidth = tableWidth(cells);
  const barWidth = Math.min(width - textWidth - COLUMN_GAP, WIDEST_BAR);
  const longest = retries.reduce((most, { wait }) => (wait > most ? wait : most), 0n);
  if (barWidth >= NARROWEST_BAR) {
    cells[0]?.push('');
    retries.forEach((row, index) => {
      cells[index + 1]?.push(
        paint(PHASE_COLOURS[row.phase], bar(soonest(plan, row).wait, row.wait, longest, barWidth)),
      );
    });
  }

  const [heading = '', first = '', ...rest] = alignColumns(cells, alignments);
  const indent = ' '.repeat(Math.max(0, heading.indexOf('Attempt') + 'Attempt'.length - 1));
  let shown = 0;
  const body = rows.flatMap((row) =>
    typeof row === 'string' ? paragraph(`⋮  ${row}`, page, 'dim', indent) : (rest[shown++] ?? ''),
  );
  return [paint('bold', heading), first, ...body];
}
