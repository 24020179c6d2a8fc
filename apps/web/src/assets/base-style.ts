const LIGHT = `--paper: #f8f7f3; --card: #fff; --well: #f0eee8; --line: #dedbd2; --ink: #1b2326; --quiet: #576166;
  --accent: #145c69; --good: #17703d; --gated: #1b60a0; --fair: #7d5b00; --warn: #a5450a; --bad: #b0231c; --none: #5d656a;`;
const DARK = `--paper: #111618; --card: #192023; --well: #212a2e; --line: #313c41; --ink: #e6eaea; --quiet: #a0adb2;
  --accent: #7ccbd8; --good: #62ca8b; --gated: #7fb7f0; --fair: #e0be58; --warn: #f3a267; --bad: #fb938a; --none: #a0aaaf;`;

/** Colours, type and the frame of a page. Only the reader's own fonts are used. */
export const BASE_STYLE = `:root {
  color-scheme: light dark;
  ${LIGHT}
  --sans: -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif;
  --serif: Charter, "Iowan Old Style", "Sitka Text", Georgia, "Liberation Serif", serif;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace;
}
@media (prefers-color-scheme: dark) { :root { ${DARK} } }

.good, .A { --tone: var(--good); }
.gated, .B { --tone: var(--gated); }
.C { --tone: var(--fair); }
.warn, .D { --tone: var(--warn); }
.bad, .F { --tone: var(--bad); }
.none { --tone: var(--none); }
.neutral { --tone: var(--accent); }

* { box-sizing: border-box; min-width: 0; }
[hidden] { display: none !important; }
body {
  margin: 0; min-height: 100vh; display: flex; flex-direction: column;
  background: var(--paper); color: var(--ink); font: 15px/1.55 var(--sans); overflow-wrap: anywhere;
}
/* A stack of combining marks must not paint over its neighbours. */
h1, td, dd, .lead, .quoted, .cards > li, .events > li, details { overflow: clip; overflow-clip-margin: 4px; }
h1, h2 { font-family: var(--serif); font-weight: 700; line-height: 1.2; }
h1 { margin: 0 0 .5rem; font-size: clamp(1.7rem, 4.5vw, 2.6rem); letter-spacing: -.01em; }
h1.long { font-size: clamp(1.3rem, 3vw, 1.8rem); line-height: 1.35; }
h2 { margin: 0 0 .75rem; font-size: 1.4rem; }
h3 { margin: 1.1rem 0 .4rem; font-size: .95rem; }
p { margin: .5rem 0; }
a { color: var(--accent); text-underline-offset: .18em; text-decoration-thickness: 1px; }
a:hover { text-decoration-thickness: 2px; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, .mono { font-family: var(--mono); font-size: .88em; }
small { display: block; font-size: .85rem; }
small, .quiet { color: var(--quiet); }
p.quiet { font-size: .88rem; }
time { white-space: nowrap; }
img { max-width: 100%; }
section { margin-top: 2.4rem; }
rect { fill: var(--tone); }

.masthead { background: var(--card); border-bottom: 1px solid var(--line); }
.masthead > div, main, footer { width: 100%; max-width: 72rem; margin: 0 auto; padding: 0 1.25rem; }
.masthead > div { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 0 2rem; }
.masthead a { text-decoration: none; }
.brand { display: flex; align-items: center; gap: .6rem; padding: .8rem 0; color: var(--ink); font: 700 1.2rem var(--serif); }
.masthead nav { display: flex; flex-wrap: wrap; gap: 0 1.5rem; }
.masthead nav a { padding: .9rem 0 .8rem; border-bottom: 2px solid transparent; color: var(--quiet); }
.masthead nav a:hover, .masthead nav [aria-current] { border-color: var(--accent); color: var(--ink); }
.skip:not(:focus) { position: absolute; top: -3rem; }
main { flex: 1; padding-bottom: 4rem; }
footer { padding-block: 1.2rem 2rem; border-top: 1px solid var(--line); color: var(--quiet); font-size: .85rem; }
footer a { display: inline-block; margin-right: 1rem; padding: .2rem 0; }

.intro { margin: 2.6rem 0 1.3rem; }
.lead { max-width: 48rem; color: var(--quiet); font-size: 1.08rem; }
.kicker { margin: 0 0 .3rem; color: var(--quiet); font-size: .88rem; }
.reading { max-width: 54rem; }
.more { margin: 1rem 0 0; font-size: .9rem; }
.more a::after { content: " →"; }
.columns { display: grid; grid-template-columns: 1fr 22rem; gap: 0 3rem; }
.side { font-size: .9rem; }
.side h2 { font-size: 1.2rem; }
.panels { display: grid; grid-template-columns: 1fr 1fr; gap: 1.25rem; margin-top: 1.75rem; }
.panels > section { margin: 0; padding: 1.25rem 1.4rem; }
.panels h2 { font-size: 1.25rem; }
.panels > section, .summary, .cards > li, .tools:has(*) {
  background: var(--card); border: 1px solid var(--line); border-radius: 10px;
}
.notice {
  margin: 1rem 0; padding: .65rem 1rem; border-left: 4px solid var(--fair); border-radius: 0 8px 8px 0;
  background: color-mix(in srgb, var(--fair) 12%, var(--card));
}
progress { display: block; width: 100%; margin-top: .3rem; accent-color: var(--accent); }

input, select, button, textarea {
  padding: .45rem .6rem; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); color: var(--ink); font: inherit;
}
button {
  flex: none; padding-inline: 1.1rem; border-color: var(--accent); background: var(--accent);
  color: var(--card); font-weight: 600; cursor: pointer;
}
button.minor { border-color: var(--line); background: var(--card); color: var(--accent); }
::placeholder { color: var(--quiet); }
.searchbox { display: flex; gap: .5rem; max-width: 44rem; font-size: 1.05rem; }
.searchbox input { flex: 1; padding: .7rem .9rem; text-overflow: ellipsis; border-color: var(--none); }
.choices { display: flex; flex-wrap: wrap; align-items: center; gap: .6rem 1.5rem; margin-top: .8rem; }
.choices select { margin-left: .3rem; }
.filters { display: flex; flex-wrap: wrap; align-items: end; gap: .6rem; margin-bottom: 1rem; }
.filters label { display: grid; flex: 1 1 8.5rem; max-width: 14rem; gap: .15rem; color: var(--quiet); font-size: .82rem; }
.filters select, .filters button { height: 2.4rem; font-size: .92rem; }

@media (max-width: 56rem) { .columns, .panels { grid-template-columns: 1fr; } }
@media (max-width: 40rem) {
  .masthead > div, main, footer { padding-inline: 1rem; }
  .masthead nav { width: 100%; justify-content: space-between; gap: 0 .5rem; font-size: .9rem; }
  .masthead nav a { padding-block: .3rem .6rem; }
  .intro { margin-top: 1.6rem; }
  .panels > section { padding: 1rem; }
  .filters label { flex-basis: 6rem; }
}
`;
