// Retries against time. The chart for full jitter has the same scale, so that the difference shows at a glance.
import { formatRounded } from '../../common/duration.ts';
import { groupDigits } from '../../common/words.ts';
import type { Curve, Load } from '../../plan/client-load.ts';
import { type Page, paragraph, type Style } from '../terminal.ts';

const ROWS = 6;
const EIGHTHS = ' ▁▂▃▄▅▆▇█';

export function loadChart(load: Load, page: Page): string[] {
  const { slice, withFullJitter, firstRetries } = load;
  const top = Math.max(load.peak, withFullJitter?.peak ?? 0);
  const margin = groupDigits(top).length + 1;
  const slices = load.retries.length;
  const columns = Math.min(slices, page.width - margin - 1);
  const firstSliceOf = (column: number): number => Math.floor((column * slices) / columns);
  const eighthsOf = (retries: number): number => Math.max(Math.round((retries / top) * ROWS * 8), Math.sign(retries));
  const end = formatRounded(slice * BigInt(slices));
  const axis = [
    `${' '.repeat(margin)}└${'─'.repeat(columns)}`,
    `${' '.repeat(margin + 1)}0s${end.padStart(columns - 2)}`,
  ];

  const chart = (title: string, { retries, peak }: Curve, style: Style): string[] => {
    // A column shows the busiest of its slices.
    const heights = Array.from({ length: columns }, (_, column) =>
      eighthsOf(Math.max(...retries.slice(firstSliceOf(column), firstSliceOf(column + 1)))),
    );
    const rows = Math.ceil(eighthsOf(peak) / 8);
    const bars = Array.from({ length: rows }, (_, row) => {
      const cells = heights.map((height) => EIGHTHS[Math.min(8, Math.max(0, height - (rows - 1 - row) * 8))]);
      const label = (row === 0 ? `${groupDigits(peak)} ` : '').padStart(margin);
      return label + page.paint('dim', row === 0 ? '┤' : '│') + page.paint(style, cells.join('').trimEnd());
    });
    return [...paragraph(title, page, 'bold'), ...bars, ...axis.map((line) => page.paint('dim', line))];
  };

  const scope = firstRetries === undefined ? '' : `, for each client's first ${groupDigits(firstRetries)}`;
  return [
    ...chart(`Retries in each ${formatRounded(slice)}${scope}`, load, withFullJitter ? 'red' : 'cyan'),
    ...(withFullJitter ? chart('With --jitter full', withFullJitter, 'green') : []),
  ];
}
