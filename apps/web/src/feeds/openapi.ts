import { VERSION } from "@mcp-trust/core";
import { answerShape, questionShape } from "@mcp-trust/preflight";
import { z } from "zod";
import { REST_PATH } from "../preflight/app.ts";
import type { ApiPath, Route, Site } from "../site.ts";

export type Mounts = Record<string, readonly Route[]>;

/** What programs can ask, by whole path. An export has only the routes that have files. */
export function apiPaths({ isExport, isSlim }: Site, mounts: Mounts): ApiPath[] {
  return Object.entries(mounts).flatMap(([prefix, routes]) =>
    routes
      .filter((route) => route.files || !isExport)
      .flatMap((route) => route.api ?? [])
      .filter(({ inSlim = true }) => inSlim || !isSlim)
      .map((api) => ({ ...api, path: prefix + api.path, query: isExport ? {} : api.query })),
  );
}

function contentOf(answer: ApiPath["answer"]): object {
  if (typeof answer === "string") return { [answer]: {} };
  const { $schema: _, ...schema } = z.toJSONSchema(answer, { io: "input" });
  return { "application/json": { schema } };
}

const failure = contentOf(z.object({ error: z.string() }));

function preflightOperation(): object {
  const retry = { "Retry-After": { description: "In seconds", schema: { type: "integer" } } };
  return {
    summary: "May I connect this? An endpoint that is not listed may be probed, read-only",
    requestBody: { required: true, content: contentOf(questionShape) },
    responses: {
      200: { description: "The verdict, which is never a clearance", content: contentOf(answerShape) },
      400: { description: "A bad field, which the error names", content: failure },
      403: { description: "A foreign Origin or Host", content: failure },
      413: { description: "The body is too large", content: failure },
      429: { description: "Over a limit for the caller, the host or all", headers: retry, content: failure },
      503: { description: "The index cannot be read", headers: retry, content: failure },
    },
  };
}

function operationOf({ path, summary, answer, query = {} }: ApiPath): object {
  const parameter = (name: string, about: object): object => ({ name, ...about, schema: { type: "string" } });
  const names = path.match(/(?<=\{)\w+(?=\})/g) ?? [];
  const inPath = names.map((name) => parameter(name, { in: "path", required: true }));
  const inQuery = Object.entries(query).map(([name, description]) =>
    parameter(name, { in: "query", description }),
  );
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    responses: {
      200: { description: summary, content: contentOf(answer) },
      304: { description: "Unchanged since the ETag in If-None-Match" },
      400: { description: "A bad parameter, which the error names", content: failure },
      404: { description: "Not in the index", content: failure },
    },
  };
}

export function openApi(site: Site, mounts: Mounts): object {
  // An export may lie under any path, so its paths start from its own root.
  const shown = (path: string): string => (site.isExport ? path.replace("/trust", "") : path);
  return {
    openapi: "3.1.0",
    info: {
      title: "MCP Trust Index",
      version: VERSION,
      description: "Read-only, with no authentication. Expect new fields and new values.",
    },
    servers: [{ url: site.isExport ? ".." : (site.settings.publicUrl ?? "../..") }],
    paths: Object.fromEntries([
      ...apiPaths(site, mounts).map((api) => [shown(api.path), { get: operationOf(api) }]),
      ...(site.isExport ? [] : [[REST_PATH, { post: preflightOperation() }]]),
    ]),
  };
}
