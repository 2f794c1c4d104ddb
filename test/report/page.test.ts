import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import which from 'which';
import { recordEvent } from '../../src/jobs/events.ts';
import { need } from '../support/needs.ts';
import { HOSTILE, morning } from './rig.ts';

const executablePath = which.sync('chromium', { nothrow: true }) ?? which.sync('google-chrome', { nothrow: true });

test('the page is private, inert, bounded and right in a real browser', async (context) => {
  need(context, executablePath, 'Chromium');
  const long = `${HOSTILE}${'x'.repeat(400)}`;
  const commits = [
    { subject: `${long}\n\n${long}`, files: { '<img src=x>.html': `${long}\n` } },
    { subject: 'Large', files: { 'large.txt': 'line\n'.repeat(5000), 'small.txt': 'Still shown\n' } },
    { subject: 'Vendored', files: { 'vendor.txt': 'line\n'.repeat(60_000) } },
  ];
  const { box, job, report, json, rewrite } = await morning(context, { commits });
  recordEvent(job.id, { type: 'refusal', tool: long, input: long, reason: long }, job.run.startedAt);
  box.write('.claude/overtime-log.md', `## ${long}\n${long}`);
  const changes = { task: { ...job.task, summary: long }, run: { ...job.run, lastMessage: long } };
  const { usd } = (await json()).spend;
  const terms = { ...job.terms, budgets: [{ unit: 'usd', value: 2 * usd }], reserve: 20 };
  rewrite({ ...changes, terms, tree: { ...job.tree, branch: long } }, { state: 'blocked', reason: long });
  const path = await report('--html');
  expect(statSync(path).mode & 0o777).toBe(0o600);

  const browser = await chromium.launch({ executablePath, env: box.env });
  box.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  const seen = [];
  page.on('request', (request) => seen.push(request.url()));
  page.on('console', (message) => seen.push(message.text()));
  await page.goto(pathToFileURL(path).href);
  for (const summary of await page.locator('summary').all()) await summary.click();
  expect(seen).toEqual([page.url()]);
  expect(await page.locator('script, img, a, [onerror], [style]').count()).toBe(0);
  for (const place of ['h1', '.why', 'blockquote', '.subject', '.add', '.log h3']) {
    expect(await page.locator(place).first().innerText()).toContain('<script>alert(1)</script>');
  }
  expect(await page.locator('.commits').innerText()).toMatch(
    /4601 more lines cut.*\+Still shown.*git show \w{12}.*Too large to show/s,
  );
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  // Half of the budget was spent, so the line ends halfway to the cap.
  const spent = await page.locator('g.spend polygon').evaluate((area) => area.getBBox().height);
  const cap = 100 - Number.parseFloat(await page.locator('.cap line').first().getAttribute('y1'));
  expect(spent / cap).toBeCloseTo(0.5);
  expect(await page.locator('.cap text').last().textContent()).toBe('80%, the rest is reserved');

  const red = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return Number(/\d+/.exec(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)));
  };
  expect(await red('light')).toBeGreaterThan(220);
  expect(await red('dark')).toBeLessThan(40);

  const refused = () =>
    new Promise((resolve) => {
      document.addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
      document.body.append(Object.assign(new Image(), { src: 'missing.png' }));
    });
  expect(await page.evaluate(refused)).toBe('img-src');
});
