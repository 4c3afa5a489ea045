import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { unzipSync } from 'fflate';
import { findings } from '../../../runtimes/demo/example/findings.ts';
import { png } from '../../support/png.ts';
import type { TestServer } from '../../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { counted, SCALE } from '../scale.ts';
import { timed, type Workload } from '../workload.ts';

const FINDINGS = 200 * SCALE;
// More screenshots are smaller ones, as a report holds at most 128 MiB of them.
const [WIDTH, HEIGHT, NOISY_ROWS] = [1920, Math.round(1080 / SCALE), Math.round(150 / SCALE)];

/** Noise that no compression shrinks, and different each time. */
function screenshot() {
  const noise = randomBytes(WIDTH * NOISY_ROWS);
  return png(WIDTH, HEIGHT, (x, y) => (y < NOISY_ROWS ? noise[y * WIDTH + x] : 240));
}

async function reportedEngagement(server: TestServer) {
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  for (let n = 0; n < FINDINGS; n++) {
    const { screenshot: _, ...fields } = findings[n % findings.length];
    const { id } = await owner.post(`${path}/findings`, { ...fields, status: 'open' });
    await owner.post(`/findings/${id}/attachments`, uploadForm(screenshot(), 'screen.png'));
  }
  return (format: string) => owner.send('GET', `${path}/report.${format}`);
}

const imagesIn = {
  html: (bytes: Buffer) => bytes.toString().split('<img ').length - 1,
  docx: (bytes: Buffer) => Object.keys(unzipSync(bytes)).filter((name) => name.endsWith('.png')).length,
};

export const clientReports: Workload[] = Object.entries(imagesIn).map(([format, countImages]) => ({
  name: `report-${format}`,
  description: `report.${format} of ${counted(FINDINGS)} findings, each with a ${Math.round(300 / SCALE)} kB screenshot`,
  unit: 's',
  fixture: reportedEngagement,
  prepare: async (_exchange, download: Awaited<ReturnType<typeof reportedEngagement>>) => async () => {
    const { result, seconds } = await timed(() => download(format));
    assert.equal(result.status, 200);
    assert.equal(countImages(result.bytes), FINDINGS);
    return seconds;
  },
}));
