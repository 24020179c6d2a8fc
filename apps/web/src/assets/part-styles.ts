/** The pieces that pages are made of. Each takes its colour from `--tone`. */
export const PART_STYLES = `
.grade {
  display: inline-grid; place-items: center; width: 1.9rem; height: 1.9rem; border-radius: 7px;
  background: var(--tone); color: var(--card); font: 700 1rem var(--sans);
}
.grade.none { background: var(--well); color: var(--quiet); box-shadow: inset 0 0 0 1px var(--line); }
.tag {
  display: inline-block; padding: .05rem .5rem; border-radius: 5px; font-size: .78rem; font-weight: 600;
  background: color-mix(in srgb, var(--tone) 11%, var(--card)); color: var(--tone);
}
.state { white-space: nowrap; }
.state::before {
  content: ""; display: inline-block; width: .6rem; height: .6rem; margin-right: .4rem; border-radius: 50%;
  background: var(--tone);
}
.points { margin-right: .3rem; color: var(--tone); font-weight: 700; white-space: nowrap; }

.summary { display: grid; grid-template-columns: 9.5rem 1fr; gap: 2rem; margin-top: 2rem; padding: 1.75rem; }
.summary h1 { margin: 0; font-size: clamp(1.5rem, 4vw, 2.1rem); }
.address { margin: .3rem 0 1rem; }
.verdict { text-align: center; color: var(--quiet); }
.verdict .grade { width: 7.5rem; height: 7.5rem; border-radius: 22px; font: 700 4.8rem/1 var(--serif); }
.verdict b { color: var(--ink); font-size: 1.7rem; }
.verdict time { white-space: normal; }
.facts { display: grid; grid-template-columns: max-content 1fr; gap: .35rem 1.25rem; margin: .5rem 0; }
.facts dt { color: var(--quiet); }
.facts dd { margin: 0; }

.bullets { margin: .5rem 0; padding-left: 1.2rem; }
.bullets li { margin: .3rem 0; }
.cards, .events, .legend { margin: 0; padding: 0; list-style: none; }
.cards { display: grid; gap: .7rem; }
.cards > li { padding: .6rem 1.1rem; }
.cards h3 { margin: .4rem 0; font-size: 1rem; }
.fix::before { content: "Fix: "; font-weight: 700; }
.quoted {
  margin: .6rem 0; padding: .6rem .8rem; border-radius: 7px; background: var(--well);
  white-space: pre-wrap; unicode-bidi: isolate;
}
mark, ins, del { padding: .1em 0; border-radius: 3px; background: color-mix(in srgb, var(--tone) 22%, var(--card)); color: var(--ink); }
mark { --tone: var(--warn); font-weight: 600; }
ins { --tone: var(--good); text-decoration-color: var(--good); text-underline-offset: .2em; }
del { --tone: var(--bad); text-decoration-color: var(--bad); }
.mono ins { text-decoration: none; }
.mono ins::before { content: "+ "; }
.unseen { border-radius: 3px; background: var(--ink); color: var(--paper); font: .8em var(--mono); }

.events > li { display: grid; grid-template-columns: 5rem 1fr; align-items: baseline; gap: .8rem; padding: .6rem 0; }
.events > li + li { border-top: 1px solid var(--line); }
.events .tag { padding-inline: 0; text-align: center; }
.events a, .endpoints a { color: var(--ink); text-decoration: none; }
.events a:hover, .endpoints a:hover { color: var(--accent); text-decoration: underline; }
.events code { padding: .05em .3em; border-radius: 4px; background: var(--well); }
.side .events > li { grid-template-columns: 4.6rem 1fr; }

.tools > * { margin: 0; padding: .55rem 1rem; }
.tools > * + * { border-top: 1px solid var(--line); }
.tools summary { cursor: pointer; }
.tools summary code { font-weight: 700; }
.tools summary small { margin-left: 1rem; }
.tools [open] summary small { display: none; }
.copy { display: grid; grid-template-columns: 1fr auto; align-items: end; gap: .25rem .5rem; margin: .8rem 0; }
.copy > span { color: var(--quiet); font-size: .85rem; }
.copy code { grid-area: 2 / 1 / 3 / 3; padding: .5rem .7rem; border-radius: 7px; background: var(--well); user-select: all; }
.copy button { grid-area: 1 / 2; padding: .15rem .6rem; font-size: .8rem; }

table { width: 100%; border-collapse: collapse; }
th { text-align: left; }
thead th { color: var(--quiet); font-size: .8rem; font-weight: 600; overflow-wrap: normal; }
:is(.plain, .endpoints) :is(th, td) { padding: .55rem .9rem .55rem 0; border-bottom: 1px solid var(--line); }
.plain { margin-bottom: 1rem; }
.plain td { vertical-align: baseline; overflow-wrap: break-word; }
.plain td:first-child:has(a, code) { min-width: 9rem; overflow-wrap: anywhere; }
.endpoints :is(th, td):not(:nth-child(2)) { width: 1%; white-space: nowrap; }
.endpoints :is(th, td):nth-child(n + 4) { padding-inline: 1.2rem 0; text-align: right; color: var(--quiet); }
.endpoints td:first-child { padding-right: 1.4rem; }
.endpoints td:first-child b { margin-left: .3rem; }
.endpoints a { font-weight: 600; }
.endpoints .tag { margin-right: .3rem; }
.pager { display: flex; justify-content: center; gap: 1.5rem; margin-top: 1.4rem; color: var(--quiet); }

.split { display: block; width: 100%; height: .9rem; border-radius: 5px; background: var(--well); }
.split rect { stroke: var(--card); stroke-width: 1.5; }
.legend { display: flex; flex-wrap: wrap; gap: .3rem 1.1rem; margin: .55rem 0; font-size: .88rem; }
.legend a, .bars a { color: inherit; text-decoration-color: var(--line); }
.bars { table-layout: fixed; font-size: .9rem; }
.bars :is(th, td) { padding: .25rem 0; font-weight: 400; }
.bars th { width: 42%; padding-right: .6rem; overflow: clip; white-space: nowrap; text-overflow: ellipsis; }
.bars td:nth-child(n + 3) { width: 3.4rem; text-align: right; font-variant-numeric: tabular-nums; }
.bars svg { display: block; width: 100%; height: .8rem; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(12rem, 1fr)); gap: 1rem; }
.chart { margin: 0; font-size: .85rem; }
.chart svg { display: block; width: 100%; height: 4rem; margin-top: .3rem; border-radius: 4px; background: var(--well); }

@media (max-width: 40rem) {
  .summary { grid-template-columns: 1fr; gap: 1rem; margin-top: 1rem; padding: 1rem; }
  .verdict { display: flex; align-items: center; gap: 1rem; text-align: left; }
  .verdict .grade { width: 4.5rem; height: 4.5rem; border-radius: 14px; font-size: 2.9rem; }
  .facts { column-gap: .8rem; }
  .bars th { width: 54%; font-size: .82rem; }
  .bars td:nth-child(4) { width: 2.6rem; }
  .plain { font-size: .88rem; }
  .plain :is(th, td) { padding-right: .5rem; }
  .plain td { min-width: 3.5rem; overflow-wrap: anywhere; }
  .plain td:first-child:has(code):not(:has(small)) { width: 55%; }
  .endpoints thead { display: none; }
  .endpoints tr {
    display: grid; grid-template-columns: 2.8rem auto auto 1fr; gap: .1rem 0; padding: .65rem 0;
    border-top: 1px solid var(--line); font-size: .88rem;
  }
  .endpoints tr td:nth-child(n) { width: auto; padding: 0; border: 0; }
  .endpoints td:first-child { grid-row: 1 / 3; }
  .endpoints td:first-child b { display: block; width: 1.9rem; margin: 0; text-align: center; }
  .endpoints td:nth-child(2) { grid-column: 2 / 5; }
  .endpoints td:nth-child(4):not(:empty)::before { content: "Tools: "; margin-left: .8rem; }
}
`;
