import { VERSION } from "@mcp-trust/core";
import { z } from "zod";
import type { ApiPath, Route, Site } from "./site.ts";

export type Mounts = Record<string, readonly Route[]>;

/** What programs can ask, by whole path. An export has only the routes that have files. */
export function apiPaths({ isExport }: Site, mounts: Mounts): ApiPath[] {
  return Object.entries(mounts).flatMap(([prefix, routes]) =>
    routes
      .filter((route) => route.files || !isExport)
      .flatMap((route) => route.api ?? [])
      .map((api) => ({ ...api, path: prefix + api.path, query: isExport ? {} : api.query })),
  );
}

function contentOf(answer: ApiPath["answer"]): object {
  if (typeof answer === "string") return { [answer]: {} };
  const { $schema: _, ...schema } = z.toJSONSchema(answer, { io: "input" });
  return { "application/json": { schema } };
}

function operationOf({ path, summary, answer, query = {} }: ApiPath): object {
  const schema = { type: "string" };
  const failure = contentOf(z.object({ error: z.string() }));
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema,
  }));
  const inQuery = Object.entries(query).map(([name, description]) => ({
    name,
    in: "query",
    description,
    schema,
  }));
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
    paths: Object.fromEntries(
      apiPaths(site, mounts).map((api) => [shown(api.path), { get: operationOf(api) }]),
    ),
  };
}
