import { html } from './markup.ts';

export const STYLE = html`
:root {
  --page: #f7f6f3; --card: #fff; --ink: #1c1d26; --soft: #626575; --rule: #e4e3de; --well: #eeede8;
  --accent: #4f55d6; --on-accent: #fff; --teal: #0b7f86; --good: #17753f; --warn: #9a5b00; --bad: #c1352b;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) { :root {
  --page: #111219; --card: #191b25; --ink: #e9e9f0; --soft: #9b9eb1; --rule: #2a2c3a; --well: #232532;
  --accent: #9398ff; --on-accent: #111219; --teal: #4fc7c9; --good: #5fd08e; --warn: #f0b357; --bad: #ff8479;
} }
* { box-sizing: border-box; margin: 0; padding: 0 }
body {
  max-width: 1080px; margin: auto; padding: 48px 32px; background: var(--page); color: var(--ink);
  font: 14px/1.55 system-ui, -apple-system, "Segoe UI", sans-serif; font-variant-numeric: tabular-nums;
  overflow-wrap: anywhere; -webkit-text-size-adjust: 100%;
}
ul { list-style: none }
code, pre { font: 12.5px/1.6 var(--mono) }
h1 { margin: 14px 0 6px; font-size: 28px; line-height: 1.2; letter-spacing: -.02em; font-weight: 650 }
h2, h3 { font-size: 14px; font-weight: 650 }
section { margin-top: 36px }
section > h2 { margin-bottom: 10px }
small, time, dt, dd, footer, .facts, .label, .counts, .cut { color: var(--soft) }
small { font-size: 12.5px; font-weight: 400 }
h2 small { margin-left: 6px }
footer { margin-top: 48px; font-size: 12px }
ins, del { text-decoration: none }
ins { color: var(--good) }
del { color: var(--bad) }
a { color: var(--accent); text-underline-offset: 3px }
summary { cursor: pointer }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px }
a:focus-visible { outline-offset: 2px }

.facts { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 14px; font-size: 13px }
.state { padding: 1px 10px; border: 1px solid var(--tone); border-radius: 20px; background: var(--tone); color: var(--card); font-size: 12.5px; white-space: nowrap }
.state, .verdict, .job { --tone: var(--soft) }
.checked { --tone: var(--good) }
.blocked, .halted, .missed { --tone: var(--warn) }
.failed { --tone: var(--bad) }
.waiting, .watching, .running { --tone: var(--accent) }
.state.checked::before { content: "✓ " }
.state:is(.unchecked, .queued, .waiting, .watching, .continued, .undone, .cancelled, .superseded) { background: none; color: var(--tone) }
.state.unchecked { border-style: dashed; color: var(--ink) }
.verdict { margin-top: 16px; padding: 14px 18px; border: 1px solid var(--tone); border-radius: 12px; background: color-mix(in srgb, var(--tone) 7%, var(--card)) }
.verdict.unchecked { border-style: dashed; background: none }
.why { max-width: 80ch; font-size: 16px }
.why code, .note code { padding: 1px 4px; border-radius: 4px; background: var(--well); font-size: .88em }
.asks { color: var(--tone); font-size: 12.5px; font-weight: 650 }
.question { font-size: 18px; font-weight: 550; line-height: 1.4 }
.note { margin-top: 12px; padding-left: 12px; border-left: 3px solid var(--warn) }
.alert { margin-bottom: 20px; padding: 12px 18px; border-radius: 12px; background: var(--bad); color: var(--card); font-weight: 650 }
.card { border: 1px solid var(--rule); border-radius: 12px; background: var(--card) }
.figures { display: grid; grid-template-columns: repeat(4, 1fr); gap: 20px; margin-top: 36px; font-size: 12.5px }
.figures div { padding-left: 14px; border-left: 1px solid var(--rule) }
.figures b { display: block; color: var(--ink); font-size: 24px; line-height: 1.3; letter-spacing: -.02em; font-weight: 650 }

.chart { margin-top: 28px; padding: 20px 24px 14px }
figure + figure { margin-top: 18px }
figcaption, figcaption ul { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 2px 16px }
figcaption { margin-bottom: 4px }
figcaption ul { justify-content: start; color: var(--soft); font-size: 12px }
figcaption li::before { content: ""; display: inline-block; width: 10px; height: 10px; margin: 0 6px -1px 0; border-radius: 3px; background: var(--c) }
li.limit::before, li.commit::before, li.deadline::before { width: 2px }
li.break::before { width: 6px; border: solid var(--soft); border-width: 0 1.5px; border-radius: 0; background: none; transform: skewX(-12deg) }
li.cap::before { width: 14px; height: 0; margin-bottom: 3px; border-top: 2px dotted var(--c); border-radius: 0; background: none }
li.refusal::before { border-radius: 50% }
li.spend::before, li.fiveHour::before, li.sevenDay::before { width: 14px; height: 2px; margin-bottom: 3px }
.run, .spend { --c: var(--accent) }
.wait { --c: var(--rule) }
.watch { --c: color-mix(in srgb, var(--teal) 25%, var(--card)) }
.limit, .cap, .warning { --c: var(--warn) }
.refusal, .deadline { --c: var(--bad) }
.commit, .sevenDay { --c: var(--soft) }
.fiveHour { --c: var(--teal) }
svg { display: block; width: 100%; overflow: visible; font-size: 11.5px }
.lanes rect, .lanes circle { fill: var(--c) }
/* A run of seconds in a night of hours still shows. */
.lanes .run rect { stroke: var(--c); stroke-width: 1 }
.break path { stroke: var(--soft); stroke-width: 1.5 }
.break .gap { stroke: var(--card); stroke-width: 6 }
.lanes line { stroke: var(--c); stroke-width: 2.5; stroke-linecap: round }
.lanes line.commit { stroke-width: 1.5 }
.lanes text, .axis text { text-anchor: middle; fill: var(--soft) }
.lanes .wait text, .lanes .watch text { fill: var(--ink) }
.lanes .run text { fill: var(--on-accent); font-weight: 600 }
.plot { height: 80px }
.plot line { stroke: var(--c); stroke-dasharray: 4 4 }
svg .grid line { stroke: var(--rule); stroke-width: 1; stroke-dasharray: none }
polyline { fill: none; stroke: var(--c); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke }
polygon { fill: var(--c); opacity: .1 }
.sevenDay polygon { display: none }

.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 0 48px }
.columns > div { min-width: 0 }
.columns > div:empty { display: none }
.prose { white-space: pre-wrap }
blockquote { padding-left: 14px; border-left: 3px solid var(--accent) }
.label { margin: 10px 0 4px; font-size: 12.5px }
.command { position: relative }
.command pre, .command input, .output { padding: 7px 12px; border: 0; border-radius: 8px; background: var(--well); color: inherit; font: 12.5px/1.6 var(--mono); white-space: pre-wrap }
.command pre { -webkit-user-select: all; user-select: all }
.command input { position: absolute; inset: 0; width: 100%; height: 100%; opacity: 0; pointer-events: none }
.command input:focus { opacity: 1 }
.verdict .command pre, .verdict .output { background: var(--card); box-shadow: 0 0 0 1px var(--rule) }
.long:has([open]) > blockquote { display: none }
.long summary { border: 0 }

.job { margin-top: 12px; padding: 16px 20px 4px; border-left: 4px solid var(--tone); scroll-margin: 16px }
.job blockquote { margin-top: 8px; border-color: var(--rule); color: var(--soft) }
.job h3 { margin: 8px 0; font-size: 17px; line-height: 1.3 }
.job .why { font-size: 14px }
.job .question { font-size: 16px; font-weight: 400 }
.job .columns { gap: 0 32px }
section > .step + .job { margin-top: 12px }
.job .step .label { margin: 8px 0 2px }
.job .steps .step:first-child .label { margin-top: 0 }
.steps .command :is(pre, input) { padding-block: 4px }
.job .sums { margin: 10px 0 }
.job section { margin: 14px 0 20px }
.job > .more { margin-top: 12px }
.job > .more[open] { padding-bottom: 16px }
.rack { display: grid; grid-template-columns: minmax(0, 330px) minmax(0, 1fr); gap: 0 20px; margin-top: 12px }
.rack p { display: flex; align-items: center; justify-content: space-between; gap: 8px; height: 32px; font-size: 13px }
.rack a { overflow: hidden; color: inherit; text-overflow: ellipsis; white-space: nowrap }
.rack .state { padding: 0 7px; font-size: 11px }
.rack .axis { grid-column: -2 }

.rows li, .file > p:first-child, .commits summary { display: flex; align-items: baseline; gap: 14px }
.rows li { padding: 6px 0; border-top: 1px solid var(--rule); font-size: 13px }
.rows small { display: block }
time, .counts, .usd { flex: none; white-space: nowrap; font-size: 12.5px }
.counts { margin-left: auto; text-align: right }
.usd { min-width: 56px; text-align: right; font-weight: 600 }
.event.limit, .event.warning { color: var(--c) }
.event.snapshot, .event.checkpoint { color: var(--soft) }
.more > summary { padding: 6px 0; border-top: 1px solid var(--rule); color: var(--accent); font-size: 12.5px }

.commits { overflow: hidden }
.commits details + details { border-top: 1px solid var(--rule) }
.commits summary { padding: 10px 16px; list-style: none }
.commits summary::-webkit-details-marker { display: none }
.commits summary::before { content: ""; flex: none; width: 6px; height: 6px; border: solid var(--soft); border-width: 0 1.5px 1.5px 0; transform: translateY(-2px) rotate(-45deg) }
.commits [open] > summary::before { transform: translateY(-3px) rotate(45deg) }
.commits summary:hover { background: var(--page) }
.commits summary > code { flex: none; color: var(--soft) }
.commits summary .counts { min-width: 72px }
.subject { flex: 1; min-width: 0 }
.commits details > :not(summary) { margin: 8px 16px 14px }
.file { border: 1px solid var(--rule); border-radius: 8px; overflow: hidden }
.file > p { padding: 6px 12px; background: var(--page) }
.cut { font-size: 12.5px }
.file pre { display: grid; grid-template-columns: minmax(max-content, 1fr); overflow-x: auto; tab-size: 4 }
.file pre span { padding: 0 12px }
.add { background: color-mix(in srgb, var(--good) 13%, transparent) }
.del { background: color-mix(in srgb, var(--bad) 13%, transparent) }
.hunk { color: var(--accent) }
.log { padding: 16px 20px; font-size: 13px }
.log h3 { font-size: 13px }
.log * + h3 { margin-top: 14px }

@media (max-width: 900px) { .rack .wide { display: none } }
@media (max-width: 720px) {
  body { padding: 24px 16px }
  h1 { font-size: 22px }
  h2 small { display: block; margin: 0 }
  .figures { grid-template-columns: 1fr 1fr; gap: 16px 10px }
  .chart { padding: 14px 14px 10px }
  .wide, .commits summary > code { display: none }
  .rack { grid-template-columns: minmax(0, 1fr) }
  .job, .verdict { padding-inline: 14px }
  .question { font-size: 16px }
  .commits summary { padding: 12px; gap: 10px }
  .commits summary .counts { min-width: 0 }
  .commits details > :not(summary) { margin: 8px 10px 12px }
}
`;
