// The table format: the answers, the timeline, the settings and the findings.
import type { Plan } from '../../plan/preview.ts';
import { findingLines } from '../findings.ts';
import { type Page, paragraph, printable, wrap } from '../terminal.ts';
import { coverAnswer, hangAnswer, loadAnswer, oddsAnswer, scheduleAnswer, summary } from './answers.ts';
import { loadChart } from './load-chart.ts';
import { settingsSection } from './settings.ts';
import { timelineRows } from './timeline-rows.ts';
import { timelineTable } from './timeline-table.ts';

export function planPage(plan: Plan, listAll: boolean, page: Page): string {
  const answers = [coverAnswer, loadAnswer, oddsAnswer, summary, scheduleAnswer, hangAnswer];
  const [first = '', ...others] = answers.flatMap((answer) => answer(plan) ?? []);
  const findings = plan.warnings.filter(({ code }) => code !== 'no-retries' || plan.totals?.stop !== 'succeeded');
  const sections = [
    [...paragraph(first, page, 'bold'), ...others.flatMap((answer) => wrap(printable(answer), page.width))],
    ...(plan.load?.peak ? [loadChart(plan.load, page)] : []),
    timelineTable(plan, timelineRows(plan, listAll), page),
    settingsSection(plan, page),
    ...findings.map((finding) => findingLines(finding, page)),
  ];
  return `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
