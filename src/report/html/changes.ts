import { readDiffs } from '../../git/diffs.ts';
import type { Commit, FileChange } from '../../git/history.ts';
import type { Job } from '../../jobs/job.ts';
import { formatClock } from '../../system/clock.ts';
import { clip, count } from '../../system/text.ts';
import { checkouts } from '../checkouts.ts';
import { type LeftOver, readLeftOver } from '../left-over.ts';
import type { Report } from '../report.ts';
import { linesOf } from '../wording.ts';
import type { Work } from '../work.ts';
import { type Content, html } from './markup.ts';

/** The commits share the page's lines evenly, so that one large commit cannot crowd out the rest. */
const MOST_LINES = { page: 20_000, commit: 1500, file: 400 };
const LONGEST_LINE = 300;
const MOST_FILES = 40;
const KINDS: Record<string, string> = { '+': 'add', '-': 'del', '@': 'hunk' };

/** The job's commits and what it left uncommitted, with their diffs. `among` jobs share the page. */
export async function changeLists(
  { id, work, asOf }: Report,
  job: Job | undefined,
  among = 1,
  { repository } = checkouts(),
): Promise<Content> {
  if (!work || !job) return undefined;
  const repo = work.commits.length > 0 && (await repository({ top: work.top, env: process.env }));
  const [diffs, left] = await Promise.all([
    repo ? readDiffs(repo, work.commits) : new Map(),
    work.outsideCommits.length > 0 ? readLeftOver(job) : [],
  ]);
  const parts = work.commits.length + Math.min(left.length, MOST_FILES);
  const share = Math.min(MOST_LINES.commit, Math.floor(MOST_LINES.page / among / parts));
  return [leftOverList(id, work, left, share), commitList(work, diffs, share, asOf)];
}

function leftOverList(id: string, { git }: Work, files: LeftOver[], share: number): Content {
  const rows = files.slice(0, MOST_FILES).map((file) => {
    const { lines, cut } = excerpt(file.hunks, share);
    const why = file.withheld ?? cut;
    return html`<details><summary><span class="subject"><code>${file.path}</code></span><small>${file.change}</small>${!file.withheld && lineCounts([file])}</summary>
<div class="file">${diff(lines)}${why && html`<p class="cut">${why}</p>`}</div></details>`;
  });
  const aside =
    files.length > MOST_FILES && `${MOST_FILES} of ${files.length}; all are in overtime-ctl report ${id} --uncommitted`;
  const title = git ? 'Left uncommitted' : 'Changed files';
  return (
    rows.length > 0 &&
    html`<section><h2>${title} <small>${aside || 'as the job left them'}</small></h2><div class="card commits">${rows}</div></section>`
  );
}

function commitList(work: Work, diffs: Map<string, string[]>, share: number, now: number): Content {
  const { commits } = work;
  if (commits.length === 0) return undefined;
  const aside = [
    work.count > commits.length && `The last ${commits.length} of ${work.count}. `,
    { unmoved: '', 'built on': 'Later commits are left out.', elsewhere: 'HEAD no longer holds them.' }[
      work.since ?? 'unmoved'
    ],
  ];
  const rows = commits.map((commit) => row(commit, diffs.get(commit.sha) ?? [], share, now));
  return html`<section><h2>Commits <small>${aside}</small></h2><div class="card commits">${rows}</div></section>`;
}

export function lineCounts(files: FileChange[]): Content {
  const { added, removed } = linesOf(files);
  return html`<span class="counts"><ins>+${added}</ins> <del>−${removed}</del></span>`;
}

export function fileRow(file: FileChange): Content {
  const counts = file.added === undefined ? html`<span class="counts">binary or large</span>` : lineCounts([file]);
  return html`<code>${file.renamedFrom && `${file.renamedFrom} → `}${file.path}</code>${counts}`;
}

function row({ sha, at, merge, subject, body, files }: Commit, diffs: string[], share: number, now: number): Content {
  let left = share;
  let whole = files.length <= MOST_FILES;
  const shown = files.slice(0, MOST_FILES).map((file, index) => {
    const { lines: taken, cut } = excerpt(diffs[index], left);
    left -= taken.length;
    whole &&= !cut && taken.every((line) => line.length <= LONGEST_LINE);
    return html`<div class="file"><p>${fileRow(file)}</p>${diff(taken)}${cut && html`<p class="cut">${cut}</p>`}</div>`;
  });
  const more = files.length > MOST_FILES && `${count(files.length - MOST_FILES, 'more file')} cut. `;
  return html`<details><summary><time>${formatClock(at, now)}</time><span class="subject">${clip(subject, 300)}</span><code>${sha.slice(0, 7)}</code>${merge ? html`<span class="counts">merge</span>` : lineCounts(files)}</summary>
${body && html`<p class="prose">${clip(body, 2000)}</p>`}${shown}${(!whole || merge) && html`<p class="cut">${more}See all of it with <code>git show ${sha.slice(0, 12)}</code></p>`}</details>
`;
}

function excerpt(hunks: string | undefined, room: number): { lines: string[]; cut?: string } {
  if (hunks === undefined) return { lines: [], cut: 'Too large to show.' };
  const all = hunks ? hunks.split('\n') : [];
  const lines = all.slice(0, Math.min(room, MOST_LINES.file));
  return {
    lines,
    cut: lines.length < all.length ? `${count(all.length - lines.length, 'more line')} cut.` : undefined,
  };
}

/** It takes the focus, so that the arrow keys can scroll it. */
function diff(lines: string[]): Content {
  return lines.length > 0 && html`<pre tabindex="0">${blocks(lines)}</pre>`;
}

/** Neighbouring lines of a kind share an element, which keeps a long page light. */
function blocks(lines: string[]): Content {
  const runs: { kind?: string; text: string }[] = [];
  for (const line of lines) {
    const [kind, open] = [KINDS[line.charAt(0)], runs.at(-1)];
    const text = `${clip(line, LONGEST_LINE)}\n`;
    if (open && open.kind === kind) open.text += text;
    else runs.push({ kind, text });
  }
  return runs.map(({ kind, text }) => html`<span class="${kind}">${text}</span>`);
}
