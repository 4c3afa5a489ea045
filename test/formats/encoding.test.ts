import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { refusal, runCli } from '../cli/parapet-cli.ts';
import { nmapHost, nmapPort, nmapReport } from '../support/nmap.ts';
import { scratchFolder } from '../support/paths.ts';
import { useServer } from '../support/server.ts';
import { type apiClient, expectRefusal, newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const HELLO = 'Привет';
/** In these strings each character stands for one byte. */
const HELLO_1251 = '\xcf\xf0\xe8\xe2\xe5\xf2';
const bytes = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(text, 'utf16le');
const charset = (name, type = 'application/xml') => ({ 'Content-Type': `${type}; charset=${name}` });
const UNMARKED = /UTF-16 without a byte order mark; save it as UTF-8/;

function report(encoding, banner) {
  const port = nmapPort(22, 'open', `<script id="banner" output="${banner}"/>`);
  const declaration = encoding ? `<?xml version="1.0" encoding="${encoding}"?>` : '';
  return nmapReport(nmapHost({ ports: [port] })).replace(/^<\?xml.*/, declaration);
}
const bannerIn = async (path) => (await owner.get(`${path}/ports`)).items[0].scripts.banner;

describe('a report', () => {
  const russian = bytes(report('windows-1251', HELLO_1251));
  const resaved = `\ufeff${report('windows-1251', HELLO)}`;

  test.each([
    ['that declares windows-1251', russian, HELLO],
    ['that is gzipped and uploaded', uploadForm(gzipSync(russian), 'scan.xml.gz'), HELLO],
    ['with a comment before its declaration', Buffer.concat([bytes('# by olive\n'), russian]), HELLO],
    ['that declares Shift_JIS', bytes(report('Shift_JIS', '\x93\xfa\x96\x7b')), '日本'],
    ['that declares ISO-8859-1', bytes(report('ISO-8859-1', '\xe9\x80')), 'é€'],
    ['that declares latin-1', bytes(report('latin-1', '\xe9')), 'é'],
    ['in UTF-8 that declares UTF-16', report('utf-16', HELLO), HELLO],
    ['saved again as UTF-8 with a mark', resaved, HELLO],
    ['saved again as UTF-16', utf16(resaved), HELLO],
    ['with a mark and an unknown declaration', `\ufeff${report('ebcdic', HELLO)}`, HELLO],
    ['wrapped in JSON with its declaration', { content: report('windows-1251', HELLO) }, HELLO],
    ['with a stray byte', bytes(report('UTF-8', 'a\xffb')), 'a\ufffdb'],
    ['sent with a charset', bytes(report('', HELLO_1251)), HELLO, charset('"Windows-1251"')],
    ['whose declaration and charset differ', russian, HELLO, charset('utf-8')],
  ])('%s gives the right letters', async (_, body, banner, headers = {}) => {
    const { path } = await newPentest(owner);
    await owner.post(`${path}/ingest`, body, headers);
    expect(await bannerIn(path)).toBe(banner);
  });

  test.each([
    [report('ebcdic', ''), /The report declares the unknown encoding "ebcdic"; save it as UTF-8/],
    [report('ISO-2022-KR', ''), /unknown encoding "ISO-2022-KR"/],
    [utf16(report('UTF-16', '')), UNMARKED],
    [utf16(report('UTF-16', '')).swap16(), UNMARKED],
  ])('that cannot be decoded is refused with the cause, case %#', async (body, cause) => {
    const { path } = await newPentest(owner);
    await expectRefusal(owner.send('POST', `${path}/ingest`, body), 400, cause);
  });
});

test('JSON is read in its charset, and never with a replaced byte', async () => {
  const { path } = await newPentest(owner);
  const send = (body, name) =>
    owner.send('POST', `${path}/findings`, body, charset(name, 'application/json'));
  const body = bytes(`{"title":"${HELLO_1251}"}`);
  expect((await send(body, 'windows-1251')).body.title).toBe(HELLO);
  await expectRefusal(send(body, 'utf-8'), 400, /is not valid UTF-8; save it as UTF-8/);
  await expectRefusal(send(body, 'ebcdic'), 400, /unknown encoding "ebcdic"/);
  await expectRefusal(send(utf16('{"title":"a"}'), 'utf-8'), 400, UNMARKED);
});

test('the CLI reads files by the same rule', async () => {
  const [{ id, path }, folder] = [await newPentest(owner), scratchFolder()];
  const { key } = await owner.post('/api-keys', { name: 'laptop' });
  const run = (line, content) => {
    writeFileSync(join(folder, 'file'), content);
    return runCli(`${line} file`, { url: server.url, key, pentest: id, folder });
  };
  const resaved = utf16(`\ufeff${report('windows-1251', HELLO)}`);
  expect(await run(`api POST ${path}/ingest --input`, resaved)).toMatchObject({ code: 0 });
  expect(await bannerIn(path)).toBe(HELLO);

  const create = 'finding create -t Note --description-file';
  expect(await run(create, bytes(HELLO_1251))).toMatchObject(refusal(1, /file is not valid UTF-8; save it/));
  expect(await run(create, utf16(`${HELLO} мир`))).toMatchObject(refusal(1, UNMARKED));
});
