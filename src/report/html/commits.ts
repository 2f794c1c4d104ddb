import type { Commit, FileChange } from '../../git/history.ts';
import { formatClock } from '../../system/clock.ts';
import { clip, count } from '../../system/text.ts';
import { linesOf } from '../wording.ts';
import type { Work } from '../work.ts';
import { type Content, html } from './markup.ts';

/** The commits share the page's lines evenly, so that one large commit cannot crowd out the rest. */
const MOST_LINES = { page: 20_000, commit: 1500, file: 400 };
const LONGEST_LINE = 300;
const MOST_FILES = 40;
const KINDS: Record<string, string> = { '+': 'add', '-': 'del', '@': 'hunk' };

export function commitList(work: Work, diffs: Map<string, string[]>, now: number): Content {
  const { commits } = work;
  if (commits.length === 0) return undefined;
  const share = Math.min(MOST_LINES.commit, Math.floor(MOST_LINES.page / commits.length));
  const aside = [
    work.count > commits.length && `The last ${commits.length} of ${work.count}. `,
    { unmoved: '', 'built on': 'Later commits are left out.', elsewhere: 'HEAD no longer holds them.' }[work.since],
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
    const lines = diffs[index] ? diffs[index].split('\n') : [];
    const taken = lines.slice(0, Math.min(left, MOST_LINES.file));
    left -= taken.length;
    const unread = diffs[index] === undefined;
    const cut = unread
      ? 'Too large to show.'
      : taken.length < lines.length && `${count(lines.length - taken.length, 'more line')} cut.`;
    whole &&= !cut && taken.every((line) => line.length <= LONGEST_LINE);
    return html`<div class="file"><p>${fileRow(file)}</p>${taken.length > 0 && html`<pre>${blocks(taken)}</pre>`}${cut && html`<p class="cut">${cut}</p>`}</div>`;
  });
  const more = files.length > MOST_FILES && `${count(files.length - MOST_FILES, 'more file')} cut. `;
  return html`<details><summary><time>${formatClock(at, now)}</time><span class="subject">${clip(subject, 300)}</span><code>${sha.slice(0, 7)}</code>${merge ? html`<span class="counts">merge</span>` : lineCounts(files)}</summary>
${body && html`<p class="prose">${clip(body, 2000)}</p>`}${shown}${(!whole || merge) && html`<p class="cut">${more}See all of it with <code>git show ${sha.slice(0, 12)}</code></p>`}</details>
`;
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
