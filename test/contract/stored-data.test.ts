import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { version } from '../../package.json';
import { emptyPlace, restore } from '../backup/stored.ts';
import { hasPostgres } from '../support/own-postgres.ts';
import { projectRoot } from '../support/paths.ts';
import { type ServerOptions, scratchFolder, startServer } from '../support/server.ts';
import { answersOf } from './answers.ts';
import { recordData } from './record-data.ts';

// Each folder holds what one release stored, and never changes once that release is out. To record this one:
//   RECORD_DATA=1 TEST_DATABASE_URL=postgres://... npm run test:wide -- test/contract/stored-data
const root = join(projectRoot, 'test/contract/fixtures/data');
const releases = new Set(existsSync(root) ? readdirSync(root) : []);
if (process.env.RECORD_DATA) {
  releases.add(version);
  beforeAll(() => recordData(join(root, version)));
}

describe.each([...releases])('what %s stored', (release) => {
  const fixture = (name: string) => join(root, release, name);

  async function expectRecordedAnswers(options: ServerOptions) {
    const { questions, answers } = JSON.parse(readFileSync(fixture('answers.json'), 'utf8'));
    // 0.1.0 counted three services both under their name and under its address, and so answered 58.
    if (release === '0.1.0') answers['/pentests/3/summary'].body.counts.ports = 55;
    // These list the names that templates may use, which may grow.
    const described = answers['/org/report-template'].body;
    for (const list of ['text_placeholders', 'block_placeholders'])
      described[list] = expect.arrayContaining(described[list]);
    const server = await startServer(options);
    onTestFinished(server.stop);
    // Objects may gain fields; lists must keep their items.
    expect(await answersOf(server, questions)).toMatchObject(answers);
  }

  test('is served from its backup', async () => {
    const place = await emptyPlace();
    await restore(fixture('backup.tar.gz'), place);
    await expectRecordedAnswers(place);
  });

  test.each(hasPostgres ? ['embedded', 'PostgreSQL'] : ['embedded'])(
    'is served from its SQL dump, on %s',
    (kind) => {
      const dataDir = scratchFolder();
      // The record names the database that was dumped, and a store without one is taken over.
      const filter = (path: string) => !path.endsWith('parapet-owner.json');
      cpSync(fixture('files'), join(dataDir, 'files'), { recursive: true, filter });
      const seedSql = readFileSync(fixture('dump.sql'), 'utf8');
      return expectRecordedAnswers({ dataDir, seedSql, embedded: kind === 'embedded' });
    },
  );
});
