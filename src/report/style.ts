/** A class named for a meaning sets `--c`, and whatever draws it, in HTML or SVG, reads that. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --well: #f6f7f9; --line: #e1e4ea; --ink: #1b2029; --dim: #5d6675;
  --red: #c62f3e; --amber: #a86200; --blue: #2563c9; --green: #1a7f55; --violet: #7b4bd0; --grey: #a9b1be;
  --loop: #f2a516; --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191d25; --well: #12161c; --line: #2b313c; --ink: #e4e8ee; --dim: #98a2b3;
    --red: #ff7b86; --amber: #f0b34e; --blue: #74a7ff; --green: #55cc98; --violet: #b693ff; --grey: #5c6675;
  }
}
.stop, .ask, .failed { --c: var(--red) }
.warn, .block, .replan { --c: var(--amber) }
.new, .progress { --c: var(--blue) }
.saved { --c: var(--green) }
.loop, .copy { --c: var(--loop) }
.count, .idle { --c: var(--grey) }
.milestone { --c: var(--violet) }
.user, .compacted, .axis { --c: var(--dim) }

* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, sans-serif }
main { max-width: 1040px; margin: auto; padding: 24px 20px 48px; overflow-wrap: anywhere }
header { display: flex; flex-wrap: wrap; gap: 0 16px; align-items: baseline; justify-content: space-between }
h1 { margin: 0; font-size: 24px; letter-spacing: -.02em }
h2 { margin: 22px 0 8px; font-size: 17px }
h3 { margin: 16px 0 6px; font-size: 14px }
h1 span, small { color: var(--dim); font-weight: 400 }
small { margin-left: 6px; font-size: 13px }
p { margin: 0 }
summary { cursor: pointer }
.facts { color: var(--dim); font-size: 13px }
.badge { display: inline-block; padding: 0 8px; border-radius: 9px; color: var(--c); white-space: nowrap;
  background: color-mix(in srgb, var(--c) 13%, var(--card)); font: 600 12px/18px system-ui, sans-serif }

.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(160px, 1fr)); gap: 12px; margin: 16px 0 10px }
.totals div, .runs, .problems { border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
.totals div { padding: 10px 16px; color: var(--dim) }
.totals dd { margin: 0 }
.totals b { display: inline-block; margin-right: 4px; color: var(--ink); font-size: 26px; letter-spacing: -.02em }
.problems { margin-top: 12px; padding: 10px 16px; border-color: var(--red) }
.problems summary { color: var(--red); font-weight: 600 }

.run + .run { border-top: 1px solid var(--line) }
.run > summary { display: grid; grid-template-columns: 10px minmax(0, 1fr) auto 140px 76px; gap: 2px 12px;
  align-items: center; padding: 9px 16px; list-style: none }
.run > summary::before { content: ""; width: 6px; height: 6px; border: solid var(--dim);
  border-width: 0 1.5px 1.5px 0; rotate: -45deg }
.run[open] > summary::before { rotate: 45deg }
.name { font-weight: 600 }
.verdict { color: var(--dim) }
.bar, .bar i { display: block; height: 6px; border-radius: 3px; background: var(--line) }
.bar i { background: var(--green) }
.amount { text-align: right; font-variant-numeric: tabular-nums }
.body { padding: 0 16px 16px 38px }
.findings { margin: 8px 0; padding: 0 }
.findings li { display: grid; grid-template-columns: 72px 1fr; place-items: baseline start; margin: 3px 0 }
.findings p { color: var(--dim); font-size: 13px }

figure { margin: 8px 0 }
figure > svg { display: block }
svg { overflow: visible }
rect, text { fill: var(--c) }
text { font-size: 12px; font-weight: 600 }
text.axis { font-weight: 400 }
rect.plot { fill: var(--well) }
rect.loop { opacity: .24 }
rect.saved { opacity: .1; shape-rendering: crispEdges }
rect.saved:has(title) { opacity: .45; shape-rendering: auto }
polygon { fill: var(--c); opacity: .14 }
polyline, line { fill: none; stroke: var(--c); stroke-width: 1.5; vector-effect: non-scaling-stroke }
line.copy { stroke-width: 1; opacity: .7 }
line.warn, line.block, line.replan, line.user, line.compacted { stroke-dasharray: 3 3 }
line.stop, line.ask, line.milestone { stroke-width: 2 }
figcaption { display: flex; flex-wrap: wrap; gap: 0 16px; color: var(--dim); font-size: 12px }
figcaption i { display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 2px; background: var(--c) }
figcaption :is(.saved, .loop) { opacity: .5 }
figcaption :is(.new, .count) { width: 14px; height: 2px; vertical-align: middle }
figcaption :is(.user, .compacted, .milestone) { width: 2px; height: 11px }

pre { max-height: 340px; margin: 10px 0 0; padding: 10px 12px; overflow: auto; border-radius: 8px;
  background: var(--well); font: 12px/1.6 var(--mono); white-space: pre-wrap }
mark { color: inherit; background: color-mix(in srgb, var(--loop) 32%, transparent) }
mark:nth-of-type(even) { background: color-mix(in srgb, var(--loop) 14%, transparent) }
.after, .gap { color: var(--dim) }
.gap { display: block; font: italic 12px/2 system-ui, sans-serif }

.steps > summary { color: var(--blue); font-size: 13px }
table { width: 100%; margin-top: 6px; border-collapse: collapse; table-layout: fixed; font: 12px/1.5 var(--mono) }
th { color: var(--dim); font: 12px system-ui, sans-serif; text-align: left }
th, td { padding: 3px 8px; overflow: hidden; border-bottom: 1px solid var(--line); text-overflow: ellipsis; white-space: nowrap }
tr:hover td { white-space: pre-wrap; vertical-align: top }
th:first-child { width: 52px }
th:nth-child(2) { width: 14% }
th:last-child { width: 76px }
td:first-child { box-shadow: inset 3px 0 var(--c) }
tr.saved, tr.between { color: var(--dim) }

@media (max-width: 680px) {
  main { padding: 16px 10px }
  .run > summary { grid-template-columns: 10px minmax(0, 1fr) auto }
  .name { grid-column: 2 / 4 }
  .verdict { grid-column: 2 }
  .bar { display: none }
  .steps { overflow-x: auto }
  table { min-width: 620px }
  .body { padding: 0 10px 12px }
}
`;
