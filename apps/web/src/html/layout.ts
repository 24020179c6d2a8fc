import { rootFrom } from "../paths.ts";
import type { Document, Site } from "../site.ts";
import { type Content, type Here, html, line } from "./markup.ts";

/** Also in each page, since a file host sends no such header. */
export const CONTENT_POLICY = [
  "default-src 'none'",
  ...["style", "script", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "form-action 'self'",
  "base-uri 'none'",
].join("; ");

/** By the path of each section. */
const NAVIGATION = {
  "": "Index",
  "changes/": "Changes",
  "a2a/": "Agents",
  "census/": "Census",
  "method/": "Method",
  "data/": "API",
  "preflight/": "Check",
};

export interface Heading {
  title: string;
  section?: keyof typeof NAVIGATION;
  /** The path of the Atom feed of what the page is about. By default, that of all changes. */
  feed?: string;
  /** Files cannot answer a form. */
  isExport?: boolean;
}

export function layout(root: string, heading: Heading, content: Content): string {
  const { title, section, feed = "changes.atom", isExport } = heading;
  const links = Object.entries(NAVIGATION)
    .filter(([path]) => !isExport || path !== "preflight/")
    .map(
      ([path, label]) =>
        html`<a href="${root}${path}"${path === section && html` aria-current="true"`}>${label}</a>`,
    );
  return String(html`<!doctype html>
<html lang="en" data-root="${root}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy" content="${CONTENT_POLICY}">
<title>${line(title, 120)} · MCP Trust Index</title>
<link rel="stylesheet" href="${root}style.css">
<link rel="icon" href="${root}icon.svg">
<link rel="alternate" type="application/atom+xml" title="Changes" href="${root}${feed}">
<script src="${root}site.js" defer></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header class="masthead"><div>
<a class="brand" href="${root}"><img src="${root}icon.svg" alt="" width="24" height="24">MCP Trust Index</a>
<nav aria-label="Site">${links}</nav>
</div></header>
<main id="main">${content}</main>
<footer>
<p>A grade reports what a read-only probe saw at one time. It is no audit and no endorsement.
This index is not affiliated with the registry that it reads.</p>
<p><a href="${root}method/">Method</a> <a href="${root}bot/">Our bot, and opting out</a>
<a href="${root}log/">Signed log</a> <a href="${root}changes.atom">Atom feed of all changes</a></p>
</footer>
</body>
</html>
`);
}

/** The page at `path`, which decides where its relative links start. */
export function page(site: Site, path: string, heading: Heading, content: (here: Here) => Content): Document {
  const root = rootFrom(path);
  const feed = site.isSlim ? undefined : heading.feed;
  return {
    type: "text/html; charset=utf-8",
    body: layout(root, { ...heading, feed, isExport: site.isExport }, content({ ...site, root })),
  };
}
