import { execFileSync } from 'node:child_process';
import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { afterEach, beforeAll, expect } from 'vitest';

// Test files share their worker's modules, and so its browser, which ends with the worker.
let launched: Promise<Browser> | undefined;

function launchBrowser() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

/**
 * Presses a button, and runs `meanwhile` before the server gets the change that it sends. Gives the reply's status.
 * Run before the press, `meanwhile` could be noticed by a background read, whose dialog would cover the button.
 */
export async function pressDuring(page, name, meanwhile) {
  const isChange = (request) => request.method() !== 'GET';
  let done: Promise<unknown> | undefined;
  await page.route('**/api/v1/**', async (route) => {
    if (isChange(route.request())) {
      done ??= meanwhile();
      await done;
    }
    await route.fallback();
  });
  const [response] = await Promise.all([
    page.waitForResponse((each) => isChange(each.request())),
    press(page, name),
  ]);
  return response.status();
}

/** Fails on a serious or critical fault of accessibility in what is on screen. */
export async function expectAccessible(page) {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  const described = serious.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect(described, page.url()).toEqual([]);
}

/**
 * A browser for a test file. A test fails when its pages log an error, throw, open a native dialog or
 * ask another host for anything. Take an error that is meant to happen out with `forgive`.
 */
export function useBrowser(server) {
  let browser: Browser;
  let faults = [];
  let pardons = [];
  beforeAll(async () => {
    launched ??= launchBrowser();
    browser = await launched;
  });
  afterEach(async () => {
    const unexpected = faults.filter((fault) => !pardons.some((pardon) => pardon.test(fault)));
    await Promise.all(browser.contexts().map((context) => context.close()));
    faults = [];
    pardons = [];
    expect(unexpected).toEqual([]);
  });

  return {
    forgive: (pattern) => pardons.push(pattern),
    /** Opens a view such as `/engagements/1/assets`, signed in as the API client `as` if given. */
    async open(view, { as = undefined, ...options } = {}) {
      const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
      const [name, value] = as?.headers.Cookie.split('=') ?? [];
      if (name) await context.addCookies([{ name, value, url: server.url }]);
      const page = await context.newPage();
      page.setDefaultTimeout(60_000);
      page.on(
        'console',
        (message) => message.type() === 'error' && faults.push(`${message.text()} ${message.location().url}`),
      );
      page.on('pageerror', (error) => faults.push(String(error.stack)));
      page.on('dialog', (dialog) => {
        if (dialog.type() === 'beforeunload') return dialog.accept();
        faults.push(`dialog: ${dialog.message()}`);
        return dialog.dismiss();
      });
      page.on('request', (request) => {
        if (new URL(request.url()).origin !== server.url) faults.push(`request: ${request.url()}`);
      });
      await page.goto(`${server.url}/#${view}`);
      return page;
    },
  };
}
