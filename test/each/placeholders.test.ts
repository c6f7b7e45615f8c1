import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { FACTOR } from '../support/fuzz-factor.ts';
import { serve } from '../support/http-servers.ts';
import { refusal, test } from '../support/sandbox.ts';

const TROUBLE = [...'ab1 \t\r\n"\'\\/&=?#%+;:,@<{}[]$`-.é😀\u2028', '..', '{}', '{.v}', '\r\n', '%2e', ';type=x'];
const ITEMS = fc.sample(fc.string({ unit: fc.constantFrom(...TROUBLE), minLength: 1, maxLength: 6 }), {
  seed: 23,
  numRuns: 300 * FACTOR,
});

const pathOf = ({ url }) => decodeURIComponent(/^\/x\/([^?]*)$/.exec(url)[1]);
const only = (entries, ...names) => {
  expect([...entries].map(([name]) => name)).toEqual(names);
  return [...entries].at(-1)[1];
};
const formOf = ({ body, headers }) => new Response(body, { headers }).formData();
const fitsHeader = (item) => !/[\r\n]|^[ \t]|[ \t]$/.test(item);

/** The flags with P for the placeholder, how the server finds the item, and which items can stand there. */
const CONTEXTS = [
  ['$URL/x/P', pathOf, (item) => !/^\.\.?$/.test(item)],
  ['$URL/x/PLUS', pathOf, (item) => !item.split('/').includes('..') && !/^[./]*$/.test(item.replace('...', 'x'))],
  ['"$URL/?a=1&q=P"', ({ url }) => only(new URL(url, 'http://x').searchParams, 'a', 'q')],
  ['-H "X-Row: P" $URL', ({ headers }) => Buffer.from(headers['x-row'], 'latin1').toString(), fitsHeader],
  ['-d a=1 -d q=P $URL', ({ body }) => only(new URLSearchParams(String(body)), 'a', 'q')],
  ['-G --data-urlencode q=P $URL', ({ url }) => only(new URL(url, 'http://x').searchParams, 'q')],
  ['-F a=1 -F q=P $URL', async (request) => only(await formOf(request), 'a', 'q')],
  [String.raw`--json '{"a\"": {}, "q": "P"}' $URL`, ({ body }) => only(Object.entries(JSON.parse(body)), 'a"', 'q')],
  [`-d '["P"]' $URL`, ({ body }) => only(Object.entries(JSON.parse(body)), '0')],
];
/** How the items are given, and the path in their placeholder. A line break in a cell is LF, however the file was saved. */
const INPUTS = [
  ['-0', '', (items) => items.join('\0'), ITEMS],
  ['--items json', '.a[0].v', (items) => items.map((v) => JSON.stringify({ a: [{ v }] })).join('\n'), ITEMS],
  [
    '--items csv',
    '.v',
    (items) => `n,v\r\n${items.map((v) => `1,"${v.replaceAll('"', '""')}"`).join('\r\n')}`,
    ITEMS.filter((item) => !item.includes('\r\n')),
  ],
];

describe.concurrent.for(INPUTS)(
  'any item of %s arrives as exactly that data, or is not sent,',
  ([flags, path, write, items]) => {
    test.for(CONTEXTS)('in %s', async ([words, find, fits], { box, defer }) => {
      const { url, requests } = defer(await serve([204]));
      box.write({ items: write(items) });
      const typed = words.replace('PLUS', `{+${path}}`).replace(/P\b/, `{${path}}`);
      await box.bash(`retryctl http --each ${flags} ${typed} <items`, { env: { URL: url } });
      expect(await Promise.all(requests.map(async (request) => find(request)))).toEqual(items.filter(fits ?? Boolean));
    });

    test('in an argument', async ({ box }) => {
      box.write({ items: write(items) });
      const { stdout } = await box.bash(`retryctl --each -j 4 ${flags} -- printf '%s\\0' '{${path}}' <items`);
      expect(stdout.split('\0').slice(0, -1)).toEqual(items);
    });

    test('in the name of a file that is saved, and of one that is sent', async ({ box, defer }) => {
      const { url, requests } = defer(
        await serve([(response, request) => response.end(decodeURIComponent(request.url.slice(3)))]),
      );
      box.write({ items: write([...new Set(items)]) });
      const each = `retryctl http --each ${flags} "${url}/x?{${path}}"`;
      await box.bash(`${each} -o 'in/{${path}}' --results - <items >saved`);
      const saved = box
        .lines('saved')
        .map((line) => JSON.parse(line))
        .filter(({ ok }) => ok);
      const sent = requests.splice(0).map((request) => decodeURIComponent(request.url.slice(3)));
      expect(saved.length).toBeGreaterThan(100);
      expect([saved.map(({ file }) => [file, box.read(file)]), box.files()]).toEqual([
        sent.map((item) => [`in/${item}`, item]),
        ['in', 'items', 'saved'],
      ]);
      box.write({ items: write(sent) });
      await box.bash(`${each} -T 'in/{${path}}' <items`);
      expect(requests.map(({ body }) => String(body))).toEqual(sent);
    });
  },
);

describe.concurrent('placeholders', () => {
  const echo = (response, { url }, body) => response.end(`${url} ${body}\n`);
  test.for([
    [
      `echo '{"n": 9007199254740993, "o": {"a": [1.0]}}'`,
      `--items json --json '[{.n}, {.o}, "{.o.a[-1]}", {}]' $URL`,
      '/ [9007199254740993, {"a": [1.0]}, "1.0", {}]',
    ],
    [
      `printf 'id,first name\\n7,Ada'`,
      `--items csv --json '[{.id}, {."first name"}, {.}]' $URL`,
      '/ ["7", "Ada", {"id":"7","first name":"Ada"}]',
    ],
    [`printf 'id\\tn\\n7\\ta,b'`, '--items tsv --json @- $URL', '/ {"id":"7","n":"a,b"}'],
    [`echo "{\\"u\\": \\"$URL/a?b\\"}"`, '--items json {.u}', '/a?b'],
    ['echo a', `--json '"{.id} {+} {}"' $URL`, '/ "{.id} {+} a"'],
    ['echo file', '-T {} $URL/to/', '/to/file text'],
    ['echo file', '--data-urlencode {}@{} $URL', '/ file=text'],
    ['echo -', '-d @{} $URL', '/ dash'],
  ])('%s | %s', async ([input, flags, printed], { box, defer }) => {
    box.write({ file: 'text', '-': 'dash' });
    expect(
      await box.prints(`${input} | retryctl http --each ${flags}`, { env: { URL: defer(await serve([echo])).url } }),
    ).toBe(printed);
  });

  test("an uploaded file has its own name and type, and a header file is the item's own", async ({ box, defer }) => {
    const { url, requests } = defer(await serve([204]));
    box.write({ 'up/a.png': 'png', 'a.png.headers': 'X-A: 1' });
    await box.bash(`echo a.png | retryctl http --each -F f=@up/{} -H @{}.headers ${url}`);
    const { name, type } = (await formOf(requests[0])).get('f');
    expect([name, type, requests[0].headers['x-a']]).toEqual(['a.png', 'image/png', '1']);
  });

  test.for([
    ['echo $PWD/file', '-T {} $URL', 'out of the folder'],
    ['echo ../file', '-F f=@in/{} $URL', 'out of the folder'],
    ['echo link/x', '-o in/{} $URL/{}', 'would lead it out'],
    ['echo missing', '-T {} $URL', 'is no file'],
    ['echo file', '-o {} $URL/{}', 'exists; --skip-existing'],
    [`printf 'a,id\\n1,'`, '--items csv -X DELETE $URL/users/{.id}', "out of the URL's path"],
    ['echo {}', '--items json $URL/{.id}', 'it has nothing for {.id}'],
    ['echo {', '--items json $URL/{.id}', 'it is not JSON'],
    [`printf '\\xff'`, `--json '"{}"' $URL`, 'not UTF-8'],
    [`printf 'a\\n1,2'`, '--items csv $URL/{.a}', 'has no name for'],
    [`printf 'a\\n"1"2'`, '--items csv $URL/{.a}', 'a quote is out of place'],
    [`printf 'a\\n"1\\n2'`, '--items csv $URL/{.a}', 'never closed'],
  ])('%s | %s is not sent', async ([input, flags, message], { box, defer }) => {
    const { url, requests } = defer(await serve([200]));
    box.write({ file: 'text', 'in/a': '' });
    symlinkSync('..', `${box.cwd}/in/link`);
    const { status, stderr } = await box.bash(`${input} | retryctl http --each ${flags}`, { env: { URL: url } });
    expect([status, requests.length, stderr]).toEqual([123, 0, expect.stringContaining(message)]);
  });

  test.for([
    ['-T - $URL/{}', 'write -T {}'],
    ['-o out $URL/{}', 'put {} in its name'],
    [`--json '{"a": {}}' $URL`, 'no place for the item'],
    [`--json '{"a": "{}"' $URL`, 'not JSON'],
    [String.raw`--json '"\{}"' $URL`, 'would undo its escaping'],
    ['--items csv', 'is no URL'],
    ['--items csv "$URL/{.a b}"', '{."first name"}'],
    ['--items csv $URL/{.c}', 'no column for {.c}; its columns are a and b'],
  ])('%s is refused', async ([flags, message], { box, defer }) => {
    const env = { URL: defer(await serve([200])).url };
    expect(await box.bash(`printf 'a,b\\n1,2' | retryctl http --each ${flags}`, { env })).toSatisfy(refusal(message));
  });
});

describe.concurrent('rows', () => {
  const ROWS = [
    [2, { id: '1', note: 'a "b", c\nd' }],
    [4, { id: '2', note: '5" é' }],
  ];
  test.for([
    ['plainly', 'id,note\n1,"a ""b"", c\nd"\n2,5" é\n'],
    ['by Excel', '\ufeffid,note\r\n1,"a ""b"", c\r\nd"\r\n2,"5"" é"\r\n,\r\n'],
    ['with semicolons and an empty column', 'id;note;\n1;"a ""b"", c\nd";\n2;5" é;'],
    ['with spaces, by joining two files', 'id, note\n1, "a ""b"", c\nd"\n2, 5" é\nid, note\n'],
  ])('saved %s are read, and listed so that they can be read again', async ([, text], { box }) => {
    box.write({ rows: text });
    const read = async (file, flags) =>
      (await box.prints(`retryctl --each --tries 1 --items csv --results - ${flags} -- false <${file}`))
        .split('\n')
        .map((line) => JSON.parse(line))
        .map(({ line, item }) => [line, item]);
    expect([await read('rows', '--failed-items again'), await read('again', '')]).toEqual([ROWS, ROWS]);
  });
});
