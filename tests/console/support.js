// Chromium, signed in to a console. HOWDAH_TEST_SCREENSHOTS names a folder for pictures of each step.
import assert from 'node:assert/strict';
import path from 'node:path';
import { chromium } from 'playwright-core';

/** Markup that would leave a mark if any page took it for more than text. */
export const HOSTILE = '<img src=x onerror="document.title=1">';

export const launch = () => chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--disable-background-networking'] });

export class Tab {
  /** Whatever the page must never cause: exceptions, breaches of its policy, requests to elsewhere. */
  faults = [];

  static async open(browser, url, options) {
    const tab = new Tab();
    const { origin } = new URL(url);
    tab.base = `${origin}/console/`;
    tab.page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: 'en-GB', permissions: ['clipboard-read', 'clipboard-write'], ...options });
    tab.page.setDefaultTimeout(60000);
    tab.page.on('pageerror', (error) => tab.faults.push(error.stack));
    tab.page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && tab.faults.push(message.text()));
    tab.page.on('request', (request) => request.url().startsWith(origin) || tab.faults.push(request.url()));
    await tab.page.goto(url);
    await tab.page.locator('h1').waitFor();
    return tab;
  }

  async go(title) {
    const link = this.page.getByRole('navigation').getByRole('link', { name: title, exact: true });
    if (await link.getAttribute('aria-current')) await this.page.reload();
    else await link.click();
    await this.page.waitForFunction((wanted) => document.title === `${wanted} · Howdah`, title);
  }

  get #front() {
    return this.page.locator('dialog[open], body:not(:has(dialog[open]))').last();
  }

  press(name, within = this.#front) {
    return within.getByRole('button', { name, exact: true }).click();
  }

  async fill(fields) {
    for (const [label, value] of Object.entries(fields)) {
      const control = this.#front.getByLabel(label, { exact: true });
      if (typeof value === 'boolean') await control.setChecked(value);
      else if (await control.evaluate((element) => element.tagName === 'SELECT')) await control.selectOption(value);
      else await control.fill(value);
    }
  }

  row(text) {
    return this.page.getByRole('row').filter({ hasText: text });
  }

  see(text, within = this.page) {
    return within.getByText(text).first().waitFor();
  }

  async picture(name) {
    assert.deepEqual(this.faults, []);
    assert.equal(await this.page.locator('img:not([src="icon.svg"])').count(), 0);
    if (process.env.HOWDAH_TEST_SCREENSHOTS) await this.page.screenshot({ path: path.join(process.env.HOWDAH_TEST_SCREENSHOTS, `${name}.png`) });
  }

  /** A request as the page's own script would send it. Resolves with its status and body. */
  ask(endpoint, body, headers) {
    return this.page.evaluate(async (request) => {
      const { request_token: token } = await (await fetch('api/session')).json();
      const response = await fetch(`api/${request.endpoint}`, { method: 'POST', headers: request.headers ?? { 'Howdah-Request-Token': token }, body: JSON.stringify(request.body) });
      return { status: response.status, ...(await response.json()) };
    }, { endpoint, body, headers });
  }
}
