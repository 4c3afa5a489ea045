import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { unzipSync } from 'fflate';
import { findings } from '../../../runtimes/demo/example/findings.ts';
import { png } from '../../support/png.ts';
import type { TestServer } from '../../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import type { Client } from '../bystanders.ts';
import { counted, SCALE } from '../scale.ts';
import { timed, type Workload } from '../workload.ts';

const WIDTH = 1920;
/** Of a screenshot of 300 kB. */
const [HEIGHT, NOISY_ROWS] = [1080, 150];

/** Noise that no compression shrinks, and different each time. */
function screenshot(kB: number) {
  const [height, noisyRows] = [HEIGHT, NOISY_ROWS].map((rows) => Math.round((rows * kB) / 300));
  const noise = randomBytes(WIDTH * noisyRows);
  return png(WIDTH, height, (x, y) => (y < noisyRows ? noise[y * WIDTH + x] : 240));
}

/** Gives its path. Each finding has a screenshot. */
export async function addReportedEngagement(owner: Client, count: number, kB: number): Promise<string> {
  const { path } = await newPentest(owner);
  for (let n = 0; n < count; n++) {
    const { screenshot: _, ...fields } = findings[n % findings.length];
    const { id } = await owner.post(`${path}/findings`, { ...fields, status: 'open' });
    await owner.post(`/findings/${id}/attachments`, uploadForm(screenshot(kB), 'screen.png'));
  }
  return path;
}

const imagesIn = {
  html: (bytes: Buffer) => bytes.toString().split('<img ').length - 1,
  docx: (bytes: Buffer) => Object.keys(unzipSync(bytes)).filter((name) => name.endsWith('.png')).length,
};

function reports(formats: (keyof typeof imagesIn)[], count: number, kB: number, suffix = ''): Workload[] {
  async function reportedEngagement(server: TestServer) {
    const owner = await setUpOwner(server);
    const path = await addReportedEngagement(owner, count, kB);
    return (format: string) => owner.send('GET', `${path}/report.${format}`);
  }
  return formats.map((format) => ({
    name: `report-${format}${suffix}`,
    description: `report.${format} of ${counted(count)} findings, each with a ${Math.round(kB)} kB screenshot`,
    unit: 's',
    fixture: reportedEngagement,
    prepare: async (_exchange, download: Awaited<ReturnType<typeof reportedEngagement>>) => async () => {
      const { result, seconds } = await timed(() => download(format));
      assert.equal(result.status, 200);
      assert.equal(imagesIn[format](result.bytes), count);
      return seconds;
    },
  }));
}

// More screenshots are smaller ones, as a report holds at most 128 MiB of them.
export const clientReports: Workload[] = [
  ...reports(['html', 'docx'], 200 * SCALE, 300 / SCALE),
  ...reports(['docx'], 200, 130, '-200'),
  ...reports(['docx'], 1000, 130, '-1000'),
];
