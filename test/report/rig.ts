import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { vi } from 'vitest';
import which from 'which';
import { saveJob } from '../../src/jobs/store.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { generateNight, generateQueue } from '../support/generated-night.ts';
import { need } from '../support/needs.ts';
import { CLI, sandbox } from '../support/sandbox.ts';

export const HOSTILE =
  '\x1b]0;title\x07\x1b[2J\x9b31m\u202e</pre></title></style>"><script>alert(1)</script><img src=x onerror=alert(1)>';

export const QUESTION =
  'Should the limit count per API key or per account? Per account needs a migration of `api_keys`.';
export const TOKEN = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;
const PASSED = { verification: { output: '' } };

/** A sandbox with a finished night in it. `prepare` sets up the project as the user left it. */
export async function morning(context, { prepare, homeName, projectName, ...night } = {}) {
  const box = installed(context, { homeName, projectName });
  const prepared = prepare?.(box);
  const { job, truth } = await generateNight({ project: box.project, ...night });
  const jobFile = (name) => join(box.state, 'jobs', job.id, name);
  const report = async (...args) => (await box.cli(['report', ...args], { cwd: box.home, reject: true })).stdout;
  return {
    ...{ box, job, truth, prepared, jobFile, report },
    json: async () => JSON.parse(await report('--json')),
    /** Changes the record and the verdict. With no verdict, the job is live. */
    rewrite(changes, verdict) {
      saveJob({ ...job, ...changes });
      rmSync(jobFile('final'), { force: true });
      if (verdict) writeVerdict(job.id, { at: job.run.endedAt, ...verdict });
    },
  };
}

/** A night of tasks in two repositories: checked, asking, unchecked with work left over, and failed. */
export async function queueMorning(context, tasks) {
  const box = installed(context, { projectName: 'shop' });
  const [shop, api] = [box.project, join(box.home, 'api')];
  box.git('clone', '-q', shop, api);
  const all = [
    {
      task: 'Move the cart to the new pricing service',
      project: shop,
      minutes: 110,
      pause: 95,
      commits: 5,
      run: PASSED,
    },
    {
      ...{ task: 'Add rate limits to the public API', project: api, minutes: 40, commits: 2, state: 'blocked' },
      text: `Add rate limits to the public API.\n\n${'Keep the headers of RFC 9333, and cover each route with a test.\n'.repeat(12)}The very end.`,
      run: { question: QUESTION, lastMessage: 'The limiter and its tests are in. It is not yet wired to the routes.' },
    },
    {
      ...{ task: 'Write the upgrade guide', project: shop, minutes: 25, commits: 0 },
      leaves: { 'UPGRADE.md': `# Upgrading\nUse ${TOKEN}\n`, 'README.md': '# Shop\n', '.env.local': 'PIN=4711\n' },
      run: {
        uncommitted: ['README.md', 'UPGRADE.md'],
        lastMessage: 'The guide is written. The commit hook fails here.',
      },
    },
    {
      ...{ task: 'Drop the legacy session store', project: api, minutes: 55, commits: 1, state: 'failed' },
      reason: 'It gave up after 9 tries: API Error: 529 Overloaded',
      run: {
        verification: { failure: 'exited with 1', output: 'FAIL test/session.test.ts\n  expected 401 to be 200' },
      },
    },
  ];
  const jobs = await generateQueue(tasks?.(shop) ?? all);
  const cli = async (args, cwd = box.dir) => (await box.cli(args, { cwd, reject: true })).stdout;
  return { box, jobs, cli, api };
}

function installed(context, options) {
  const box = sandbox(context, options);
  box.write(join(box.bin, 'overtime-ctl'), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, 0o755);
  vi.stubEnv('HOME', box.home);
  box.defer(() => vi.unstubAllEnvs());
  return box;
}

/** Opens a page in headless Chromium, on a phone. */
export async function browse(context, box, path) {
  const executablePath = which.sync('chromium', { nothrow: true }) ?? which.sync('google-chrome', { nothrow: true });
  need(context, executablePath, 'Chromium');
  const browser = await chromium.launch({ executablePath, env: box.env });
  box.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  const seen = [];
  page.on('request', (request) => seen.push(request.url()));
  page.on('console', (message) => seen.push(message.text()));
  await page.goto(pathToFileURL(path).href);
  return { page, seen };
}

/** Runs the command under a heading exactly as it is printed, from another folder. */
export function paste(box, screen, heading, more = {}) {
  const [, command] = new RegExp(`^${heading}.*:\\n((?:  .*\\n?)+)`, 'm').exec(screen);
  return box.run('sh', ['-c', command], { cwd: '/', reject: true, ...more });
}
