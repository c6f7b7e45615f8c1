import fc from 'fast-check';
import { expect } from 'vitest';
import { hideSecrets, maskItem } from '../../src/transport/secrets.ts';
import { serve, withHeaders } from '../support/http-servers.ts';
import { QUICK, test } from '../support/sandbox.ts';

const unicodeEscapes = (text) =>
  text.replaceAll(/[^a-z\d]/gi, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const SPELLINGS = [
  String,
  (text) => JSON.stringify(text).slice(1, -1),
  (text) => JSON.stringify(text).slice(1, -1).replaceAll('/', '\\/'),
  (text) => JSON.stringify(JSON.stringify(text)).slice(3, -3),
  unicodeEscapes,
  encodeURIComponent,
  (text) => encodeURIComponent(text).toLowerCase(),
  (text) => encodeURIComponent(encodeURIComponent(text)),
  (text) => new URLSearchParams({ a: text }).toString().slice(2),
];
const CARRIERS = [
  (secret) => ({ target: '/', headers: [['Authorization', `Bearer ${secret}`]] }),
  (secret) => ({ target: '/', headers: [['Cookie', `a=1; session=${secret}`]] }),
  (secret) => ({
    target: '/',
    headers: [['Authorization', `Basic ${Buffer.from(`me:${secret}`).toString('base64')}`]],
  }),
  (secret) => ({ target: `/?v=1&X-Amz-Signature=${encodeURIComponent(secret)}`, headers: [] }),
  (secret) => ({ target: '/', headers: [], bodyText: JSON.stringify({ user: { password: secret } }) }),
  (secret) => ({ target: '/', headers: [], bodyText: String(new URLSearchParams({ a: 1, client_secret: secret })) }),
  (secret) => ({ target: `/?sig=${encodeURIComponent(secret)}`, headers: [] }),
];

test('a secret is masked however it is carried and escaped', () => {
  const middle = fc.string({ unit: fc.constantFrom(...'xy/+= "\\&%é😀<.$'), maxLength: 12 });
  const property = fc.property(
    middle,
    fc.constantFrom(...SPELLINGS),
    fc.constantFrom(...CARRIERS),
    (text, spell, carry) => {
      const secret = `zz/${text}qq`;
      expect(hideSecrets(`<${spell(secret)}>`, carry(secret))).toBe('<***>');
    },
  );
  fc.assert(property, { seed: 12, numRuns: 1500 });
});

test('a very long secret is masked too', () => {
  const secret = Array.from({ length: 9000 }, (_, i) => `${i}/`).join('');
  expect(hideSecrets(secret, CARRIERS[0](secret))).toMatch(/^\*+$/);
});

test('ordinary values stay readable', () => {
  const text = 'format must be json in europe-west1, for 2024-01-01, by tolstoy about peace';
  const target = '/?format=json&region=europe-west1&author=tolstoy&keyword=peace';
  expect(hideSecrets(text, { target, headers: [['Api-Version', '2024-01-01']] })).toBe(text);
});

test("-v shows each attempt's heads, with credentials masked", async ({ box, defer }) => {
  const busy = withHeaders(503, {
    'set-cookie': 'id=s3cret',
    link: '</?page=2&token=s3cret>',
    'www-authenticate': 'Bearer',
  });
  const { url } = defer(await serve([busy, 200]));
  const { stderr } = await box.retryctl(['http', ...QUICK, '-v', '-u', 'me:s3cret', `${url}/a?v=2&api_key=s3cret`]);
  expect(stderr.match(/^(> GET|> Auth|< HTTP|< set|< link|< www).*/gm)).toEqual([
    '> GET /a?v=2&api_key=*** HTTP/1.1',
    '> Authorization: ***',
    '< HTTP/1.1 503 Service Unavailable',
    '< set-cookie: ***',
    '< link: </?page=2&token=***>',
    '< www-authenticate: Bearer',
    '> GET /a?v=2&api_key=*** HTTP/1.1',
    '> Authorization: ***',
    '< HTTP/1.1 200 OK',
  ]);
});

test('no header that is masked follows a redirect to another origin', async ({ box, defer }) => {
  const other = defer(await serve([200]));
  const { url } = defer(await serve([withHeaders(302, { location: other.url })]));
  await box.retryctl(`http -L -H X-Pwd:a -H X-Sig:a -H X-Token:a -H X-Region:a ${url}`);
  expect(Object.keys(other.requests[0].headers).filter((name) => name.startsWith('x-'))).toEqual(['x-region']);
});

test.concurrent.for([
  '--json {"password":"hunter2","max_tokens":4096}',
  '-d n=4096&pwd=hunter2',
  '-F n=4096 -F token=hunter2',
])("a body's password is masked where an error echoes it: %s", async (flags, { box, defer }) => {
  const { url } = defer(await serve([withHeaders(400, {}, 'hunter2 is wrong, and 4096 too many')]));
  expect((await box.retryctl(`http ${flags} ${url}`)).stderr).toContain('*** is wrong, and 4096 too many');
});

test.for([
  ['postgres://bob:hunter2@db/x', 'postgres://***@db/x'],
  ['https://bob:a@hunter2@host/x', 'https://***@host/x'],
  ['https://bob:hun/ter?2@host/x', 'https://***@host/x'],
  ['https://hunter2@host', 'https://***@host'],
  ['//bob:hunter2@host', '//***@host'],
  ['bob:a@hunter2@host:80/x', '***@host:80/x'],
  ['hunter2@host/x', '***@host/x'],
  ['7,https://bob:hunter2@host,a', '7,https://***@host,a'],
  [String.raw`{"u":"https:\/\/bob:hunter2@host","to":"a@b.c"}`, String.raw`{"u":"https:\/\/***@host","to":"a@b.c"}`],
  ['jdbc:sqlserver://db;user=bob;password=hunter2;a=1', 'jdbc:sqlserver://db;user=bob;password=***;a=1'],
  ["host=db password='hunter 2' port=1", 'host=db password=*** port=1'],
  ['host/x?token=1234&max_tokens=4096', 'host/x?token=***&max_tokens=4096'],
  ['{"max_tokens": 4096, "session_id": 7, "otp": 1234}', '{"max_tokens": 4096, "session_id": 7, "otp": "***"}'],
  ...['bob@example.com', 'git@host:a/b', 'app:1@sha256:ab', 'http://host:80/a@b', 'http://host/?to=a@b'].map((item) => [
    item,
    item,
  ]),
])('the item %s is named %s', ([item, name]) => {
  expect(maskItem(item)).toBe(name);
});

test.concurrent.for([
  ['http --each $URL/?token={}', '***'],
  ['http --each http://bob:{}@$ADDRESS', '***'],
  ['http --each --data-urlencode password@- $URL', '***'],
  ['--each -- false --api-key', '***'],
  ['--each -- false --password={}', '***'],
  ['--each -- false -u bob:{}', '***'],
  [`--each --shell 'false -H "Authorization: Bearer $1"'`, '***'],
  ['--each -- false --token a --to {}', 'item'],
  [`http --each "$URL/?token=a&id={}"`, 'item'],
])('under %s, the item is named %s', async ([words, name], { box, defer }) => {
  const { url, address } = defer(await serve([404]));
  const { stderr } = await box.bash(`echo item | retryctl ${words.replace('--each', '$& --tries 1 --events events')}`, {
    env: { URL: url, ADDRESS: address },
  });
  expect([stderr.split(': ')[2], box.events()[0].item]).toEqual([name, name]);
});
