// Each command line goes through real curl and through retryctl, to one server that records what it is sent.
import { createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { listen } from '../support/http-servers.ts';
import { Sandbox, test } from '../support/sandbox.ts';

const LINES = String.raw`
  $URL/plain
  -X GET --url $URL/items?page=2
  --request POST --url $URL/items --header 'content-type: application/json' --data '{"name":"é"}'
  -X DELETE $URL/items/7 -H 'Authorization: Bearer abc.def'
  -XPATCH $URL/items/7 --json '{"a": [1, 2]}'
  $URL/charges -u key_123: -d amount=2000 -d 'meta[order]=7'
  $URL/login --data-raw '@name=a&b=%20'
  $URL/blob --data-binary @picture.png -H 'Content-Type: image/png'
  $URL/piped --data-binary @- <notes.txt
  $URL/empty -d ''
  -X GET $URL/search -d q=1
  $URL/send --data-urlencode "text=a b&c=d/é~*'()" --data-urlencode to=+15550100
  $URL/send --data-urlencode 'bare value' --data-urlencode '=a=b' --data-urlencode note@notes.txt
  -G $URL/query --data-urlencode 'expr=up{job="a"}' -d limit=5
  -G "$URL/query?v=1" -d a=1 -d b=2
  -G "$URL/query?" --data-urlencode @notes.txt
  -G -X DELETE $URL/items -d id=7
  -GI $URL/head -d a=1
  $URL/form -F name=Ada -F 'quote="a;b"' -F 'spaced= x '
  $URL/form -F file=@notes.txt -F image=@picture.png -F 'data=@two words.bin'
  $URL/form -F 'meta={"a":1};type=application/json' -F 'text=<notes.txt'
  $URL/form -F 'file=@notes.txt;type=text/csv; charset=utf-8;filename=other.csv'
  $URL/form --form 'file=@"two words.bin";filename="a\"b.pdf"' --form 'n"ame=1;headers="X-Part: 1"'
  $URL/form -X PUT -H 'Content-Type: multipart/form-data' -F a=1
  $URL/form -H 'Content-Type: multipart/related' -F 'a=1;filename=a.txt'
  $URL/form -F file=@- <notes.txt
  -T notes.txt $URL/bucket/name
  -T 'two words.bin' "$URL/bucket/?acl=private"
  -X POST --upload-file picture.png $URL/upload -H 'Content-Type: image/png'
  $URL/page -b 'a=1; b=2' -A 'Mozilla/5.0 (X11; Linux)' -e 'https://example.com/from?x=1'
  $URL/page --cookie a=1 --cookie b=2 --user-agent ''
  $URL/page -H 'Accept:' -H 'X-Empty;' -H 'X-Twice: 1' -H 'X-Twice: 2' -H 'Host: example.com'
  $URL/page -H @headers.txt
  $URL/gzip -H 'accept-encoding: gzip' -H 'sec-ch-ua: "A";v="1"' --compressed
  -g "$URL/list?filter[name]='x'&q={a|b}^"
  -g $URL'/a"b/<c>/d\e/%2e%2E/é?e=%zz#part'
  $URL/a/./b/../c//d
  $URL?only=query
  http://me:p%40ss@$ADDRESS/login
  $ADDRESS/no-scheme -m 60 --connect-timeout 30
  http://api.localhost:$PORT/by-name --max-time 60
  -I $URL/head
  -i $URL/with-head
  -i $URL/sloppy
  -D - $URL/with-head
  -D saved.head -o saved.body $URL/with-head
  -O "$URL/files/report%20a.txt?signature=1"
  --fail-with-body $URL/404
  --fail-with-body -i -o saved.body $URL/404
  -f -D saved.head $URL/404
  -fsSL $URL/302
  -iL $URL/302
  -L -d a=1 $URL/303
  -L -X POST -d a=1 $URL/302
  -L -d a=1 $URL/307
  -L -T notes.txt $URL/308
  --unix-socket $SOCKET http://localhost/containers/json?all=1`
  .trim()
  .split(/\n\s*/);

const FILES = {
  'notes.txt': 'one & two\r\nthree\n',
  'picture.png': Buffer.from([0x89, 0x50, 0, 0xff, 13, 10]),
  'two words.bin': 'x',
  'headers.txt': 'X-A: 1\nX-B: 2\n',
};

function answerTo(target, isHead) {
  const status = /^\/(\d{3})$/.exec(target)?.[1] ?? '200';
  const body = target === '/gzip' ? gzipSync('inflated\n') : Buffer.from(`body of ${status}\n`);
  const lines = [
    `HTTP/1.1 ${status} Words`,
    'Connection: close',
    `Content-Length: ${body.length}`,
    "Location: next/../final?q='a'",
  ];
  if (target === '/gzip') lines.push('Content-Encoding: gzip');
  const head = target === '/sloppy' ? `${lines.join('\n')}\nX-Note: a\n b\x01\n\n` : `${lines.join('\r\n')}\r\n\r\n`;
  return Buffer.concat([Buffer.from(head), body.subarray(0, isHead ? 0 : undefined)]);
}

/** Leaves out what each tool rightly chooses for itself, and the case of escapes. */
function comparable(head, body) {
  const boundary = /boundary=(.*)/.exec(head)?.[1] ?? 'no boundary';
  const alike = (text) =>
    text.replaceAll(boundary, 'BOUNDARY').replaceAll(/%[\da-f]{2}/gi, (escape) => escape.toLowerCase());
  const own = /^(user-agent: (curl|retryctl)\/|connection:|idempotency-key:|expect:|content-length:)/i;
  const [start, ...headers] = alike(head).split(/ *\r\n/);
  return { start, headers: headers.filter((line) => !own.test(line)).toSorted(), body: alike(body) };
}

const requests = [];
function record(socket) {
  let text = '';
  socket.on('data', (chunk) => {
    text += chunk.toString('latin1');
    const [head, body] = text.split(/\r\n\r\n(.*)/s);
    if (body === '' && /^expect:/im.test(head)) socket.write('HTTP/1.1 100 Continue\r\n\r\n');
    if (body === undefined || body.length < Number(/^content-length: (\d+)/im.exec(head)?.[1] ?? 0)) return;
    requests.push(comparable(head, body));
    socket.end(answerTo(head.split(' ')[1], head.startsWith('HEAD')));
  });
}

const home = new Sandbox();
const env = { SOCKET: `${home.root}/socket` };
const servers = [];
beforeAll(async () => {
  const { url, address, stop } = await listen(createServer(record));
  const unix = createServer(record).listen(env.SOCKET);
  Object.assign(env, { URL: url, ADDRESS: address, PORT: address.split(':')[1] });
  servers.push(stop, () => unix.close());
});
afterAll(() => [...servers, () => home.remove()].forEach((stop) => stop()));

async function observe(command) {
  const box = new Sandbox();
  box.write(FILES);
  const { status, stdout } = await box.bash(command, { env });
  const files = box.files().map((name) => [name, box.read(name)]);
  box.remove();
  return { status, stdout, files, requests: requests.splice(0) };
}

describe('retryctl http sends and prints what curl does', () => {
  test.for(LINES)('%s', async (line) => {
    const theirs = await observe(`curl -s ${line}`);
    expect(theirs.requests).not.toEqual([]);
    expect(await observe(`retryctl http curl ${line}`)).toEqual(theirs);
  });
});
