import { expect, test } from 'vitest';
import { standardWords } from '../../../lib/tracker/reports/words/standard.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { png } from '../../support/png.ts';
import { useServer } from '../../support/server.ts';
import { setUpOwner, uploadForm } from '../../support/tracker.ts';
import { newWork, scanOf, workIn } from '../../support/triage.ts';
import { paragraphOf, partsOf, zipOf } from './word-files.ts';

const server = useServer();

/** Every word, and all that the team writes, is Cyrillic. So any Latin word in the report got round the template. */
function russianTemplate(starter) {
  const lines = Object.entries(standardWords)
    .filter(([key]) => !/^(language|date_format|first_of_month|colour\.)/.test(key))
    .map(
      ([key, text]) =>
        `${key} = ${text.split('|')[0].replace(/(\{\w+\})|[a-z]+/gi, (_, value) => value ?? 'слово')}`,
    );
  const block = ['{{#words}}', 'language = ru', ...lines, '{{/words}}'].map((line) => paragraphOf(line));
  const parts = partsOf(starter);
  const paragraphs = parts['word/document.xml'].split(/(?<=<\/w:p>)/);
  const [start, end] = ['{{#words}}', '{{/words}}'].map((tag) =>
    paragraphs.findLastIndex((xml) => xml.includes(tag)),
  );
  paragraphs.splice(start, end - start + 1, ...block);
  return zipOf({ ...parts, 'word/document.xml': paragraphs.join('') });
}

const scan = (states, time?) =>
  nmapReport(
    nmapHost({
      time,
      ports: Object.entries(states).map(([port, state]) => nmapPort(+port, state)),
    }),
  );

async function fullRetest(owner) {
  const original = await newWork(owner, {
    name: 'Проверка',
    code: 'П1',
    client: 'Клиент',
    description: 'Описание',
    starts_on: '2026-03-02',
    ends_on: '2026-03-06',
    scan_windows: [{ days: ['mon', 'tue'], from: '09:00', to: '17:00' }],
    excluded_ports: [9100],
  });
  await owner.post(`${original.path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  await owner.post(`${original.path}/assets/scope`, { value: '192.0.2.250', scope: 'out_of_scope' });
  await original.ingest(scan({ 443: 'open', 8080: 'open', 9000: 'open' }));
  const outputs = [
    'вывод '.repeat(1000),
    'тот же',
    'тот же',
    ...Array.from({ length: 22 }, (_, at) => `${at}`),
  ];
  await original.ingest(scanOf(1, ...outputs.map((output, at) => ({ host: `192.0.2.${at + 1}`, output }))));
  const [imported] = await original.findings();
  await original.edit(imported, { status: 'open', title: 'Шифр', description: 'Слабый' });
  const { id } = await owner.post(`${original.path}/findings`, {
    title: 'Заказы',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N',
    cwe: '639',
    ...{
      description: 'Текст ![Нет](attachment:999)',
      impact: 'Текст',
      reproduction: 'Текст',
      remediation: 'Текст',
      references: 'Текст',
    },
  });
  const files = {
    рисунок: png(2, 2),
    обрезан: png(2, 2).subarray(0, 30),
    журнал: 'строка\n'.repeat(400),
    'данные.1': Buffer.alloc(9),
  };
  for (const [name, content] of Object.entries(files))
    await owner.post(`/findings/${id}/attachments`, uploadForm(content, name));

  const retest = await workIn(owner, await owner.post(`${original.path}/retest`, { code: 'П2' }));
  await owner.patch(retest.path, {
    name: 'Повтор',

    executive_summary: 'Итог',
    starts_on: '2026-06-01',
  });
  await retest.ingest(scan({ 443: 'closed', 8080: 'open|filtered', 8443: 'open' }, 1710000000));
  const [place] = await retest.places((await retest.findings())[0]);
  await retest.decide(place, { retest_result: 'fixed', print_evidence: 'whole' });
  const [phase] = await retest.list('phases');
  await owner.patch(`${retest.path}/phases/${phase.id}`, { status: 'done' });
  return retest;
}

test('a template that replaces every word leaves no English in HTML or Word', async () => {
  const owner = await setUpOwner(server);
  const retest = await fullRetest(owner);
  expect(await retest.report()).toMatch(
    /Post-exploitation.*Output: .*cut short.*only the start.*A scan on .* closed\./,
  );

  const starter = await owner.send('GET', '/org/report-template/starter');
  await owner.put('/org/report-template', uploadForm(russianTemplate(starter.bytes), 'ru.docx'));
  const html = String((await owner.send('GET', `${retest.path}/report.html`)).bytes);
  const word = partsOf((await owner.send('GET', `${retest.path}/report.docx`)).bytes);
  const printed = {
    html: html
      .replace(/<style>.*<\/style>/s, (css) =>
        css
          .match(/(?<=content: )".*?(?=;)/g)
          .join()
          .replace(/\\\w+|counter\(\w+\)/g, ''),
      )
      .replace(/<[^>]+>/g, ' '),
    word: Object.values(word)
      .join()
      .match(/(?<=<w:t(?: [^>]*)?>)[^<]+/g)
      .join(' '),
  };
  for (const text of Object.values(printed)) {
    expect(text).toContain('1 июня 2026');
    const latin = new Set(text.replace(/CVSS:\S+|Red Team/g, '').match(/[a-z]+/gi));
    expect([...latin].sort()).toEqual(['CWE', 'UTC', 'http', 'tcp']);
  }
});
