import { rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordEvent } from '../../src/jobs/events.ts';
import { browse, HOSTILE, morning, QUESTION, queueMorning, TOKEN } from './rig.ts';

const topOf = async (page, selector) => (await page.locator(selector).first().boundingBox()).y;

/** What is selected, or else written, at each stop of the Tab key. */
async function tabThrough(page) {
  const stops = [];
  for (let left = await page.locator('a, summary, input').count(); left > 0; left--) {
    await page.keyboard.press('Tab');
    stops.push(
      await page.evaluate(() => {
        const { value, selectionStart, selectionEnd, textContent } = document.activeElement;
        return value?.slice(selectionStart, selectionEnd) ?? textContent.slice(0, 60);
      }),
    );
  }
  return stops;
}

test('the page is private, inert, bounded and right in a real browser', async (context) => {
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

  const { page, seen } = await browse(context, box, path);
  for (const summary of await page.locator('summary').all()) await summary.click();
  expect(seen).toEqual([page.url()]);
  expect(await page.locator('script, img, a, [onerror], [style]').count()).toBe(0);
  for (const place of ['h1', '.why', 'blockquote', '.subject', '.add', '.log h3']) {
    expect(await page.locator(place).first().textContent()).toContain('<script>alert(1)</script>');
  }
  expect(await page.locator('.commits').innerText()).toMatch(
    /4601 more lines cut.*\+Still shown.*git show \w{12}.*Too large to show/s,
  );
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  // Half of the budget was spent, so the line ends halfway to the cap.
  const spent = await page.locator('g.spend polygon').evaluate((area) => area.getBBox().height);
  const cap = 100 - Number.parseFloat(await page.locator('line.cap').first().getAttribute('y1'));
  expect(spent / cap).toBeCloseTo(0.5);
  expect(await page.locator('li.cap').last().textContent()).toBe('80%, the rest is reserved');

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

test('on a phone the question and its answer come first, and the keyboard reaches every command', async (context) => {
  const { box, jobs, cli } = await queueMorning(context);
  const [checked, asking, unchecked, failed] = jobs.map(({ id }) => id);
  const { page } = await browse(context, box, await cli(['report', asking, '--html']));
  const open = async (...args) => page.goto(`file://${await cli(['report', ...args, '--html'])}`);
  expect(await page.locator('.verdict').innerText()).toContain(`The agent asks\n\n${QUESTION.replaceAll('`', '')}`);
  expect(await topOf(page, '.verdict .command')).toBeLessThan(500);
  expect(await topOf(page, 'text=The task')).toBeLessThan(await topOf(page, '.chart'));
  const { commands, remedy } = await box.json(['report', asking]);
  const stops = await tabThrough(page);
  expect(stops.slice(0, commands.length + 1)).toEqual([
    remedy.command,
    ...commands.map(({ steps }) => steps.join(' && ')),
  ]);
  await page.locator('.long summary').press('Enter');
  expect(await page.locator('.long').innerText()).toContain('The very end.');

  await open(failed);
  expect(await page.locator('.verdict').innerText()).toMatch(/Overloaded.*expected 401.*doctor.*overtime-ctl start/s);

  await open(unchecked);
  expect(await page.locator('.figures').innerText()).toMatch(/Uncommitted\s+3 files/);
  expect(await page.locator('.commits').textContent()).toMatch(/may hold secrets.*-# Project.*\+# Upgrading/s);
  expect(await page.content()).not.toMatch(new RegExp(`${TOKEN}|PIN=`));

  await open('--all');
  expect(await page.locator('h1').innerText()).toBe('2 need you, 1 done, 1 done but unchecked');
  const cards = await page.locator('article').evaluateAll((all) => all.map(({ id }) => id.slice(4)));
  expect(cards).toEqual([asking, failed, checked, unchecked]);
  const fill = (id) => page.locator(`#job-${id} .state`).evaluate((badge) => getComputedStyle(badge).backgroundColor);
  expect([await fill(checked), await fill(unchecked)]).toEqual(['rgb(23, 117, 63)', 'rgba(0, 0, 0, 0)']);
  expect(await tabThrough(page)).toEqual(expect.arrayContaining([remedy.command, `overtime-ctl undo ${checked}`]));
  const widths = await page.locator('.run rect').evaluateAll((all) => all.map((bar) => bar.getBBox().width));
  expect(widths.map((width) => Math.round((55 * width) / widths[0]))).toEqual([55, 55, 40, 25, 55]);
  await page.locator('#timeline a').last().press('Enter');
  expect(await page.evaluate(() => document.activeElement.id)).toBe(`job-${failed}`);
  for (const summary of await page.locator('.job > details > summary').all()) await summary.press('Enter');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect(await page.content()).not.toContain(TOKEN);
});

test('a wait that is not drawn to scale is marked, and refusals are counted by who refused', async (context) => {
  const { box, job, report, jobFile, rewrite } = await morning(context, { commits: 1 });
  const at = job.run.endedAt - 4000;
  rmSync(jobFile('events.jsonl'));
  recordEvent(job.id, { type: 'wait', until: at, why: 'the limit' }, at - 52_000);
  recordEvent(job.id, { type: 'run', attempt: 1, sessionId: 's' }, at);
  for (const by of ['guard', 'rule', 'approval'])
    recordEvent(job.id, { type: 'refusal', tool: 'Bash', input: 'make', reason: `Reason of ${by}`, by }, at);
  rewrite({}, { state: 'done', reason: 'Finished.' });
  const { page } = await browse(context, box, await report('--html'));
  expect(await page.locator('.lanes .break').count()).toBe(1);
  expect(await page.locator('figcaption').first().innerText()).toContain('Cut short here');
  expect(await page.locator('.axis text:visible').count()).toBeGreaterThan(1);
  expect(await page.locator('.plot text').count()).toBe(0);
  expect(await page.locator('main').innerText()).toMatch(
    /1 by the guard, 2 by Claude Code's permissions.*By Claude Code's permissions: Reason of rule/s,
  );
});

test('the labels of the time axis stay apart, in a night of any length and on any screen', async (context) => {
  const { box, job, jobFile, rewrite } = await morning(context, { commits: 1 });
  const { page } = await browse(context, box, '/dev/null');
  rewrite({}, { state: 'done', reason: 'Finished.' });
  for (const seconds of [8, 17, 44, 130, 9 * 3600, 50 * 3600]) {
    rmSync(jobFile('events.jsonl'));
    recordEvent(job.id, { type: 'run', attempt: 1, sessionId: 's' }, job.run.endedAt - seconds * 1000);
    await page.goto(`file://${(await box.json(['report', '--all', '--html'])).path}`);
    for (const width of [360, 760, 1100]) {
      await page.setViewportSize({ width, height: 740 });
      const boxes = await page
        .locator('.axis text:visible')
        .evaluateAll((all) => all.map((label) => label.getBoundingClientRect().toJSON()));
      const gaps = boxes.slice(1).map(({ left }, index) => left - boxes[index].right);
      expect(gaps.length, `${seconds} s, ${width} px`).toBeGreaterThan(0);
      expect(Math.min(...gaps), `${seconds} s, ${width} px`).toBeGreaterThan(4);
    }
  }
});
