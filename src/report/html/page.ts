import { createHash } from 'node:crypto';
import { readDiffs } from '../../git/diffs.ts';
import { locate } from '../../git/git.ts';
import { jobFile } from '../../state/paths.ts';
import { writeAtomic } from '../../system/files.ts';
import { fromHome } from '../../system/paths.ts';
import type { Report } from '../report.ts';
import { leakWarning, stateOf, whenOf, whyOf } from '../wording.ts';
import { chart } from './chart.ts';
import { commitList } from './commits.ts';
import { figures } from './figures.ts';
import { html, type Markup } from './markup.ts';
import {
  agentLog,
  changedFiles,
  events,
  failedVerification,
  lastMessage,
  nextSteps,
  refused,
  spendByModel,
  touchedFiles,
  uncommitted,
} from './sections.ts';
import { STYLE } from './style.ts';

/** Writes the page into the job's private folder, and returns its path. */
export async function writePage(report: Report): Promise<string> {
  const { id, work } = report;
  const repo = work && (await locate(work.top));
  const diffs = repo ? await readDiffs(repo, work.commits) : new Map();
  const path = jobFile(id, 'report.html');
  writeAtomic(path, page(report, diffs).source, { durable: false });
  return path;
}

function page(report: Report, diffs: Map<string, string[]>): Markup {
  const { id, state, task, project, branch, notes, asOf, work } = report;
  const leak = leakWarning(report);
  const hash = createHash('sha256').update(STYLE.source).digest('base64');
  const facts = [project && fromHome(project), branch, `job ${id}`, whenOf(report).replace(/ \(.*/, '')];
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${stateOf(report)}: ${task ?? id} · overtime</title>
<style>${STYLE}</style>
</head>
<body>
<header>
${leak && html`<p class="note" role="alert"><b>${leak}</b></p>`}
<p class="facts"><b class="state ${state}">${stateOf(report)}</b>${facts.map((fact) => !!fact && html`<span>${fact}</span>`)}</p>
<h1>${task ?? `Job ${id}`}</h1>
<p class="why">${whyOf(report)}</p>
${report.remedy && html`<p class="label">${report.remedy.advice}</p><pre class="command">${report.remedy.command}</pre>`}
${notes.map((note) => html`<p class="note">${note}</p>`)}
</header>
<main>
${figures(report)}
${chart(report)}
<div class="columns">
<div>${failedVerification(report)}${lastMessage(report)}${nextSteps(report)}${refused(report)}${uncommitted(report)}</div>
<div>${events(report)}${spendByModel(report)}${changedFiles(report)}${touchedFiles(report)}</div>
</div>
${work && commitList(work, diffs, asOf)}
${agentLog(report)}
</main>
<footer>overtime · as of ${new Date(asOf).toString().replace(/:\d\d (\S+).*/, ' $1')} · From the job's record, git and the transcript.</footer>
</body>
</html>
`;
}
