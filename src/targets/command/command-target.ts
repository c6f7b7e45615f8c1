import { untilAborted, whenAborted } from '../../common/abort.ts';
import type { Nanos } from '../../common/duration.ts';
import { quote } from '../../common/problems.ts';
import type { Attempt, AttemptAbort, Deadline, ItemTarget } from '../../engine/target.ts';
import { EXIT_BROKEN_PIPE, type ExitRules, judgeCommand } from '../../policy/exit-rules.ts';
import { acceptsStatus, hasOutputConditions, type SuccessRules } from '../../policy/success.ts';
import type { Argv } from '../../system/child.ts';
import { STDERR } from '../../system/output.ts';
import { SLOW_PATTERN } from '../output/examiner.ts';
import { judged } from '../output/judged.ts';
import { Capture } from './capture.ts';
import { describeFailureToStart, describeLostOutput, describeTermination, describeTimeout } from './describe.ts';
import type { Inputs } from './inputs.ts';
import type { StderrLines } from './stderr-lines.ts';
import type { CommandStdout } from './stdout.ts';
import { CannotStart, supervise, type Supervision, type Termination } from './supervise.ts';

export interface Command {
  readonly argv: Argv;
  /** Set if `argv` runs this `--shell` script. */
  readonly script: string | undefined;
  readonly inputs: Inputs;
  readonly rules: ExitRules;
  readonly success: SuccessRules;
  readonly idleTimeout: Nanos | undefined;
}

export class CommandTarget implements ItemTarget {
  #capture: Capture | undefined;

  constructor(
    readonly command: Command,
    readonly supervision: Supervision,
    readonly stdout: CommandStdout,
    /** Set if other commands run beside this one. */
    readonly stderrLines?: StderrLines,
  ) {}

  #succeedsByStatus({ status }: Termination): boolean {
    const { success } = this.command;
    return !hasOutputConditions(success) && acceptsStatus(success, status, status === 0);
  }

  #judge(ended: Termination, { examiner, output, silence }: Capture): Attempt {
    const { rules, success, inputs, script } = this.command;
    const { interrupts } = this.supervision;
    const { refusal } = this.stdout;
    if (refusal) return { ...describeLostOutput(ended, refusal), verdict: { result: 'buffer-exceeded' } };
    const isUndecided = examiner.isIncomplete && !this.#succeedsByStatus(ended) && !interrupts.signal.aborted;
    const exit = ended.endedBy === 'deadline' || isUndecided ? 'timeout' : ended.status;
    const description = isUndecided
      ? describeTimeout(SLOW_PATTERN)
      : describeTermination(
          ended,
          script !== undefined,
          silence?.signal.aborted ? this.command.idleTimeout : undefined,
        );
    const judgement = judgeCommand(rules, success, { exit, output, stdoutWasLive: this.stdout.isLive });
    if (judgement.result === 'succeeded') return judged(description, judgement);
    const missesLine = judgement.isUnmet && success.untilOutput.some((pattern) => !output.matched.has(pattern));
    const detail = examiner.lastLine ? `its last line is ${quote(examiner.lastLine)}` : 'it printed nothing';
    const attempt = { ...judged(description, judgement), detail: missesLine ? detail : undefined };
    if (ended.leftRunning) return { ...attempt, verdict: { result: 'still-running' } };
    if (this.stdout.isGone?.(exit === EXIT_BROKEN_PIPE)) {
      return { ...attempt, verdict: { result: 'not-retryable' }, report: 'never' };
    }
    if (!this.stdout.overflowed && !inputs.obstacle) return attempt;
    return { ...attempt, detail: inputs.obstacle ?? attempt.detail, verdict: { result: 'buffer-exceeded' } };
  }

  async #run(number: number, capture: Capture, deadline: Deadline | undefined): Promise<Termination | CannotStart> {
    const { argv, inputs } = this.command;
    const variables = [`RETRYCTL_ATTEMPT=${number}`];
    const deadlines = [deadline?.signal, capture.silence?.signal];
    const awaitedOutput = this.stderrLines && capture.stdoutPipe;
    try {
      return await inputs.duringAttempt((descriptors) => {
        capture.descriptors.forEach((from, to) => descriptors.set(to, from));
        return supervise({ argv, descriptors, variables, deadlines, awaitedOutput }, this.supervision);
      });
    } catch (error) {
      if (error instanceof CannotStart) return error;
      throw error;
    }
  }

  async attempt(number: number, abort: AttemptAbort, deadline: Deadline | undefined): Promise<Attempt> {
    const { rules, success, idleTimeout } = this.command;
    if (this.#capture) await this.discard();
    const capture = new Capture(this.stdout, this.stderrLines, success, rules.retryOnOutput, idleTimeout);
    this.#capture = capture;
    const unwatch = capture.examiner.needsOutput ? whenAborted(abort, () => capture.stopSlowMatching()) : undefined;
    const ended = await this.#run(number, capture, deadline);
    const outputMatters = !(ended instanceof CannotStart) && !ended.endedBy && !this.#succeedsByStatus(ended);
    // A stalled reader must not hold up the answer to a signal; delivery finishes the draining.
    const drained = capture.drain(outputMatters);
    await (this.stderrLines ? drained : untilAborted(drained, this.supervision.interrupts.signal));
    unwatch?.();
    if (ended instanceof CannotStart) return { ...describeFailureToStart(ended), verdict: { result: 'not-retryable' } };
    const attempt = this.#judge(ended, capture);
    // An item may wait long for its turn. What it has left running must not write into another's output.
    if (this.stderrLines && attempt.verdict.result === 'succeeded') capture.release(STDERR);
    return attempt;
  }

  async discard(): Promise<void> {
    await this.#capture?.discard();
    this.#capture = undefined;
  }

  async deliver(): Promise<void> {
    await this.#capture?.deliver();
  }

  close(): void {
    this.stdout.close?.();
  }
}
