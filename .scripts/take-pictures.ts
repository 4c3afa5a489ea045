// Takes the manual's pictures of the panel from the demo. It needs chromium on the PATH.
import { execFileSync, spawn } from 'node:child_process';
import { chromium, type Page } from 'playwright-core';

interface Picture {
  view: string;
  width?: number;
  height: number;
  prepare?: (page: Page) => Promise<unknown>;
}

const SCOPE_LIST = `In scope
192.0.2.0/24
*.example.com
Do not test
192.0.2.1`;

function listPictures(
  engagement: string,
  scan: string,
  taxii: { username: string; password: string },
): Record<string, Picture> {
  return {
    overview: { view: engagement, width: 1300, height: 404 },
    scope: {
      view: `${engagement}/scope?tab=paste`,
      height: 680,
      prepare: async (page) => {
        await page.getByLabel("The client's list").fill(SCOPE_LIST);
        await page.getByRole('button', { name: 'Read the list' }).click();
      },
    },
    triage: { view: `${scan}/triage`, height: 600 },
    finding: { view: `${engagement}/findings/1`, height: 438 },
    report: { view: `${scan}/report`, height: 540 },
    proposals: { view: `${scan}/proposals`, height: 600 },
    exchange: {
      view: '/intelligence/default/intel',
      height: 540,
      prepare: async (page) => {
        await page.getByLabel('Username').fill(taxii.username);
        await page.getByLabel('Password').fill(taxii.password);
        await page.keyboard.press('Enter');
      },
    },
  };
}

const demo = spawn(process.execPath, ['--import', 'tsx', 'runtimes/demo/main.ts', '--port', '0'], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
try {
  let greeting = '';
  for await (const text of demo.stdout.iterator({ destroyOnReturn: false })) {
    greeting += text;
    if (greeting.includes('Ctrl-C')) break;
  }
  const printed = (label: string): string => {
    const value = new RegExp(`${label} +(.+)`).exec(greeting)?.[1];
    if (!value) throw new Error(`the demo did not print "${label}"`);
    return value;
  };

  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-lcd-text'] });
  const context = await browser.newContext({ baseURL: printed('ready at'), colorScheme: 'light' });
  await context.request.post('/api/v1/session', {
    data: { username: printed('Owner:'), password: printed('Password:') },
  });
  const { items } = await (await context.request.get('/api/v1/pentests?status=active')).json();
  const taxii = { username: printed('TAXII username:'), password: printed('TAXII password:') };

  const pictures = listPictures(`/engagements/${items[0].id}`, `/engagements/${items[1].id}`, taxii);
  for (const [name, picture] of Object.entries(pictures)) {
    const page = await context.newPage();
    await page.setViewportSize({ width: picture.width ?? 1100, height: picture.height });
    await page.goto(`/#${picture.view}`, { waitUntil: 'networkidle' });
    await picture.prepare?.(page);
    // A view loads its data in several steps, with no one sign that all are done.
    await page.waitForTimeout(1500);
    await page.screenshot({ path: `docs/pictures/${name}.png`, animations: 'disabled' });
    await page.close();
  }
  await browser.close();
} finally {
  demo.kill();
}
