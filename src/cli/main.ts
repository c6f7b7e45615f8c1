import { messageOf, UsageError } from '../common/problems.ts';
import { Messages } from '../report/messages.ts';
import { disableDebugger } from '../system/debugger.ts';
import { exit } from '../system/exit.ts';
import { givenArguments, inherited } from '../system/inherited.ts';
import { ReaderLeft } from '../system/output.ts';
import { guardStderr } from '../system/stderr-guard.ts';
import { EXIT_BAD_USAGE, runProgram } from './program.ts';

const EXIT_INTERNAL_FAILURE = 125;

const messages = new Messages();

function explain(error: unknown): number {
  if (error instanceof ReaderLeft) return 0;
  for (const message of error instanceof UsageError ? error.mistakes : [messageOf(error)]) messages.say('red', message);
  if (process.env.RETRYCTL_DEBUG) console.error(error);
  return error instanceof UsageError ? EXIT_BAD_USAGE : EXIT_INTERNAL_FAILURE;
}

inherited();
disableDebugger();
guardStderr();
// If the event loop ever ran dry before the work was done, that must not look like success.
process.exitCode = EXIT_INTERNAL_FAILURE;
process.on('uncaughtException', (error) => exit(explain(error)));
void runProgram(givenArguments(), messages).catch(explain).then(exit);
