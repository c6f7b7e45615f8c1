import { spawnSync } from 'node:child_process';

/**
 * Prints a Perl expression, with `fd` as its STDIN and `others` from descriptor 3 on. Perl has the system calls that
 * Node lacks, and macOS comes with it. The answer is empty if there is no Perl.
 */
export function askPerl(expression: string, fd: number, ...others: number[]): string {
  const stdio = [fd, 'pipe', 'ignore', ...others] as const;
  const { stdout } = spawnSync('perl', ['-MFcntl', '-e', `print(${expression})`], { stdio: [...stdio] });
  return String(stdout ?? '');
}
