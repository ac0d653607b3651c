/// @file
/// The one stylesheet of the report and the class page.
#pragma once

#include <string_view>

namespace spanlab::report {

constexpr std::string_view stylesheet = R"css(
:root {
  --ink: #1f2328; --faint: #59636e; --rule: #d5dae0; --ground: #f5f7f9;
  --good: #116329; --bad: #b3202a; --doubtful: #7d4e00; --blue: #0b62c4; --orange: #a84a00;
  --code: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
html { font: 15px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: var(--ink); background: white; }
body { margin: 0; }
main { max-width: 76rem; margin: 0 auto; padding: 1.5rem 1.5rem 4rem; overflow-wrap: anywhere; }
h1, h2, h3, h4 { line-height: 1.25; break-after: avoid; }
h1 { font-size: 1.8rem; margin: 0.5rem 0; }
h2 { font-size: 1.35rem; margin: 2.6rem 0 0.8rem; padding-top: 1rem; border-top: 2px solid var(--ink); }
h3 { font-size: 1.08rem; margin: 1.7rem 0 0.5rem; }
h4 { font-size: 1rem; margin: 1rem 0 0.3rem; }
p, ul { margin: 0.5rem 0; max-width: 68rem; }
a { color: var(--blue); text-decoration: none; }
a:hover { text-decoration: underline; }
code, pre { font-family: var(--code); font-size: 0.86rem; tab-size: 4; }
pre { margin: 0.5rem 0; padding: 0.6rem 0.8rem; background: var(--ground); border-radius: 6px;
      white-space: pre-wrap; }
pre.scroll { white-space: pre; }
summary { cursor: pointer; color: var(--blue); margin: 0.4rem 0; }
.faint, figcaption, footer { color: var(--faint); }
figcaption, footer, .small { font-size: 0.88rem; }
footer { margin-top: 3rem; padding-top: 0.8rem; border-top: 1px solid var(--rule); }

/* A status, and a row of headline figures. */
.badge { padding: 0.1em 0.6em; border-radius: 1em; font-size: 0.82rem; font-weight: 600; white-space: nowrap;
         background: #e9edf1; }
h2 .badge { margin-left: 0.4rem; vertical-align: 0.2em; }
.badge.good { color: var(--good); background: #d9f5e1; }
.badge.bad { color: var(--bad); background: #ffe3e3; }
.badge.doubtful { color: var(--doubtful); background: #fff1c2; }
.tiles { display: flex; flex-wrap: wrap; gap: 0.7rem; margin: 1rem 0; break-inside: avoid; }
.tile { flex: 1 1 9rem; padding: 0.7rem 1rem; background: var(--ground); border-radius: 8px; }
.tile b { display: block; font-size: 1.25rem; line-height: 1.3; }
.tile span { color: var(--faint); font-size: 0.88rem; }

/* Tables. A cell of class r is a number, and one of class w is prose. */
/* A shadow marks each side on which there is more: the two covers move with the content, and hide it at the ends. */
.scroll, .note pre.scroll {
  overflow-x: auto; margin: 0.5rem 0;
  background: linear-gradient(to right, white 50%, transparent) left / 2.4rem 100% no-repeat local,
              linear-gradient(to left, white 50%, transparent) right / 2.4rem 100% no-repeat local,
              linear-gradient(to right, #0004, transparent) left / 0.8rem 100% no-repeat scroll,
              linear-gradient(to left, #0004, transparent) right / 0.8rem 100% no-repeat scroll, white;
}
table { border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.22rem 0.65rem; text-align: left; vertical-align: baseline; white-space: nowrap; }
th { color: var(--faint); font-weight: 600; border-bottom: 1px solid var(--faint); vertical-align: bottom; }
td { border-bottom: 1px solid #e8ebef; }
tr { break-inside: avoid; }
.r { text-align: right; }
.w { white-space: normal; min-width: 10rem; }

/* Promised, counted, predicted and measured each keep one colour. */
th.group { text-align: center; border-bottom: 2px solid currentcolor; border-left: 0.5rem solid white; }
th.predicted { color: var(--orange); }
th.measured { color: var(--blue); }
td.predicted { background: #fff7ee; }
td.measured { background: #f0f6fe; }
table.columns { min-width: min(100%, 40rem); }
.columns th, .columns td { padding-inline: 0.5rem; }
tr.input th { padding-top: 0.5rem; color: var(--ink); border-bottom-color: var(--rule); }
tr.input { break-after: avoid; }
.narrow { display: inline-block; width: min-content; white-space: normal; overflow-wrap: normal; }
.columns thead tr + tr th { white-space: normal; overflow-wrap: normal; }
.lines { white-space: pre-line; }
.whole { break-inside: avoid; min-width: 0; }
mark { padding: 0.05em 0.3em; margin-right: -0.3em; border-radius: 4px; font-weight: 700; background: #ffe0bf; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.15rem 1rem; max-width: 60rem; font-size: 0.9rem; }
dt { grid-column: 1; color: var(--faint); font-weight: 600; }
dd { grid-column: 2; margin: 0; }

/* Plots sit side by side in a div of class plots. */
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)); gap: 1rem 1.5rem; }
figure { margin: 0.6rem 0; break-inside: avoid; }
figure svg { display: block; width: 100%; max-width: 40rem; height: auto; }
figure img { max-width: 100%; }

/* A finding, or a verdict. */
.note { margin: 0.8rem 0; padding: 0.3rem 1rem; border-left: 4px solid var(--blue); background: var(--ground);
        break-inside: avoid; }
.note.error { border-color: var(--bad); }
.note.warning { border-color: #d4a017; }
.note p { white-space: pre-line; }
.note pre { background: white; }
.places { padding: 0; list-style: none; max-width: none; }
.places pre { margin: 0.1rem 0 0.4rem; padding: 0.3rem 0.8rem; }

/* The source, with a bar behind each count. */
table.source { width: 100%; }
.source td { padding: 0 0.5rem; border: 0; font-size: 0.82rem; line-height: 1.45; }
.source td.text { width: 100%; white-space: pre-wrap; font-family: var(--code); tab-size: 4; }
.source td.number { color: var(--faint); text-align: right; border-left: 1px solid var(--rule); }
.source td.r { background: linear-gradient(to left, #ffd5ab var(--share, 0%), transparent 0); }
.source tr.flagged td.text, .source tr.flagged td.number { background: #ffe3e3; }
.source tr { scroll-margin-top: 30vh; }
.source tr.shared td { background: #fff1c2; }
.source tr:target td.text, .source tr:target td.number { background: #fff1c2; }

/* An oral check is one printed page. classroom/oral/pages.cpp limits its rows to fit these sizes. */
.oral { max-width: 54rem; }
.oral + .oral { margin-top: 4rem; break-before: page; }
.oral h1 { font-size: 1.35rem; }
.oral h3 { margin: 0.7rem 0 0.2rem; }
.oral p { margin: 0.2rem 0; }
.oral ol { margin: 0.8rem 0 0; padding-left: 1.5rem; }
.oral li { margin-bottom: 0.8rem; break-inside: avoid; }
.oral .note { margin: 0.3rem 0; }
.oral tr.gap td { border-top: 1px dashed var(--faint); }

@media screen and (max-width: 40rem) {
  main { padding: 0.8rem 0.8rem 3rem; }
  .source td.text { white-space: pre; }
  .source td, .source th { padding: 0 0.2rem; font-size: 0.7rem; }
  .source th span { width: auto; white-space: nowrap; writing-mode: vertical-rl; }
  th, td { padding-inline: 0.35rem; }
  .w { min-width: 8rem; }
  .note { padding-inline: 0.6rem; }
  pre { font-size: 0.75rem; }
  .tiles { gap: 0.4rem; }
  .tile { padding: 0.4rem 0.7rem; }
  .tile b { font-size: 1rem; }
  .folding, .folding tbody { display: block; }
  .folding thead, .folding td:empty { display: none; }
  .folding tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.1rem 0.9rem; padding: 0.45rem 0;
                border-bottom: 1px solid var(--rule); }
  .folding td { min-width: 0; padding: 0; border: 0; text-align: left; white-space: normal; }
  .folding td:first-child { flex: 1 0 100%; font-weight: 600; }
  .folding td.w:first-child { font-weight: inherit; }
  .folding td[data-label]::before { content: attr(data-label) " "; color: var(--faint); }
}

@page { margin: 14mm 12mm; }
@media print {
  html { font-size: 9.5pt; }
  main { max-width: none; padding: 0; }
  .scroll { overflow: visible; }
  table { font-size: 0.82rem; }
  th, td { padding: 0.12rem 0.35rem; }
  table.columns { font-size: 0.74rem; }
  .columns th, .columns td { padding-inline: 0.3rem; }
  th, td:first-child, td.words { white-space: normal; }
  th, td:not(.w, .text) { overflow-wrap: normal; }
  pre, pre.scroll { white-space: pre-wrap; font-size: 0.75rem; }
  .source td, .source th { padding: 0 0.3rem; font-size: 0.68rem; }
  figcaption { font-size: 0.78rem; }
  .tile b { font-size: 1.1rem; }
  .plots { grid-template-columns: 1fr 1fr; }
  .oral { max-width: none; line-height: 1.3; }
  .oral + .oral { margin-top: 0; }
  .oral .source td { font-size: 7.3pt; line-height: 9pt; word-break: break-all; }
  .oral .source td.number { white-space: nowrap; }
  details:not([open]) { display: none; }
}
)css";

}  // namespace spanlab::report
