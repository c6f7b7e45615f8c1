import { BadValue } from '../../common/problems.ts';
import { parseChoice, parseList } from '../../common/values.ts';
import { listWords } from '../../common/words.ts';
import { SERVICES } from '../../config/services/all-services.ts';
import { CHECK_FORMATS } from '../../report/formats.ts';
import { CODES } from '../../rules/all-rules.ts';
import { suggestCode } from '../../rules/codes/bad-ignore-comment.ts';
import { choice, type Flag, repeated, toggle, under, withDefault } from './flag.ts';

const FRAGMENT_PROFILES = [
  ...new Set(SERVICES.flatMap(({ retryConfigResource }) => retryConfigResource?.profile ?? [])),
];

function parseCode(code: string): string {
  if (CODES.includes(code)) return code;
  throw new BadValue(`not the code of a finding; ${suggestCode(code, CODES)}`);
}

function codeList(help: string): Flag<string[]> {
  const lists = repeated({
    value: 'codes',
    help,
    brief: help,
    choices: CODES,
    parse: (text) => parseList(text, parseCode),
  });
  return { ...lists, read: (uses, problems) => lists.read(uses, problems).flat() };
}

function parseGlob(glob: string): string {
  if (glob.trim() === '') throw new BadValue("it is empty; give a glob such as 'examples/**'");
  if (/\{.*,.*\}/.test(glob)) throw new BadValue('a glob has no {a,b}; give --exclude once for each');
  return glob;
}

export const CHECK_FLAGS = {
  ...under('Findings', {
    strict: toggle({ help: 'exit 1 on a warning too', brief: 'exit 1 on a warning too' }),
    failOn: codeList('exit 1 on these findings too, even notes'),
    ignore: codeList('drop these findings'),
    listRules: toggle({ help: 'print each code, its severity and its meaning', brief: 'explain the codes' }),
  }),
  ...under('Files', {
    exclude: repeated({
      value: 'glob',
      help: 'skip these files or folders, written as in .gitignore; repeatable',
      brief: 'skip these files or folders',
      parse: parseGlob,
    }),
    allowEmpty: toggle({ help: 'let a named file hold no policy, for lists of changed files' }),
    profile: choice(FRAGMENT_PROFILES, {
      value: 'name',
      help: `${listWords(FRAGMENT_PROFILES, 'or')}, for a fragment that fits more than one`,
    }),
  }),
  ...under('Output', {
    format: withDefault('table', {
      value: 'format',
      help: listWords(CHECK_FORMATS, 'or'),
      brief: listWords(CHECK_FORMATS, 'or'),
      choices: CHECK_FORMATS,
      parse: parseChoice(CHECK_FORMATS),
    }),
    verbose: toggle({ short: '-v', help: 'show notes in the table', brief: 'show notes too' }),
  }),
};
