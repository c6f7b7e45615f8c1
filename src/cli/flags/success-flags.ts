// The flags that say what counts as success.
import { parsePattern } from '../../policy/exit-rules.ts';
import { parseJsonTest } from '../../policy/json-test.ts';
import { parseStatusList, type StatusList } from '../../policy/success.ts';
import { type Flag, repeated, under } from './flag.ts';

const HEADING = 'What counts as success (any --until selects the poll profile)';

/** For statuses from `lowest` to `highest`. */
export function untilStatusFlag(lowest: number, highest: number, help: string): Flag<StatusList[]> {
  const parse = (text: string): StatusList => parseStatusList(text, [lowest, highest]);
  return {
    ...repeated({ value: 'list', help, brief: 'poll until the status is one of these', parse }),
    heading: HEADING,
  };
}

export const UNTIL_FLAGS = under(HEADING, {
  untilOutput: repeated({
    value: 'regex',
    help: 'a line of the output must match',
    brief: 'poll until a line of the output matches',
    parse: parsePattern,
  }),
  untilJson: repeated({
    value: 'path=value',
    help: 'the output must be JSON with this value',
    brief: 'poll until the output is JSON with this value',
    parse: parseJsonTest,
  }),
});

export const OUTPUT_FLAGS = {
  ...UNTIL_FLAGS,
  ...under(HEADING, {
    failOnOutput: repeated({
      value: 'regex',
      help: 'a line that matches makes a success a failure',
      parse: parsePattern,
    }),
    stopOnOutput: repeated({
      value: 'regex',
      help: 'give up on a failure with a line that matches',
      parse: parsePattern,
    }),
    stopOnJson: repeated({ value: 'path=value', help: 'give up on a failure with this value', parse: parseJsonTest }),
  }),
};

/** For HTTP. `run` has an `--until-status` of its own, and `grpc` has none. */
export const SUCCESS_FLAGS = {
  untilStatus: untilStatusFlag(200, 599, 'these statuses succeed, such as 200 or 200-499 (2xx)'),
  ...OUTPUT_FLAGS,
};
