import { html } from "hono/html";

export type Markup = ReturnType<typeof html>;

/** Every opt-out page is one level under /trust/. */
export function layout(title: string, content: Markup): Markup {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · MCP Trust Index</title>
<link rel="stylesheet" href="../style.css">
</head>
<body>
<header><a href="../">MCP Trust Index</a></header>
<main>
<h1>${title}</h1>
${content}
</main>
</body>
</html>
`;
}
