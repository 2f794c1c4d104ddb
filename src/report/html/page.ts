import type { Job } from '../../jobs/job.ts';
import { jobFile } from '../../state/paths.ts';
import { leakWarning } from '../leaks.ts';
import type { Report } from '../report.ts';
import { stateOf } from '../wording.ts';
import { changeLists } from './changes.ts';
import { chart } from './chart.ts';
import { writeDocument } from './document.ts';
import { figures } from './figures.ts';
import { alert, facts, notes, toneOf, verdict } from './glance.ts';
import { html } from './markup.ts';
import {
  agentLog,
  changedFiles,
  events,
  ignoredFiles,
  lastMessage,
  nextSteps,
  refused,
  spendByModel,
  uncommitted,
  wholeTask,
} from './sections.ts';

/** Writes the page into the job's private folder, and returns its path. */
export async function writePage(report: Report, job: Job | undefined): Promise<string> {
  const { id, task, asOf, work } = report;
  const body = html`<header>
${alert(leakWarning(work?.leaks))}
${facts(report)}
<h1>${task ?? `Job ${id}`}</h1>
<div class="verdict ${toneOf(report)}">${verdict(report)}</div>
${notes(report)}
</header>
<main>
<div class="columns">
<div>${nextSteps(report)}</div>
<div>${lastMessage(report)}${wholeTask(report)}</div>
</div>
${figures(report)}
${chart(report)}
${await changeLists(report, job)}
<div class="columns">
<div>${events(report)}${refused(report)}</div>
<div>${changedFiles(report)}${ignoredFiles(report)}${uncommitted(report)}${spendByModel(report)}</div>
</div>
${agentLog(report)}
</main>`;
  return writeDocument(jobFile(id, 'report.html'), `${stateOf(report)}: ${task ?? id}`, body, asOf);
}
