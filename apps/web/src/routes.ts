import { z } from "zod";
import { agentRoutes } from "./a2a/routes.ts";
import { atomRoutes } from "./feeds/atom.ts";
import { endpointRoutes } from "./feeds/endpoint-routes.ts";
import { eventRoutes } from "./feeds/event-feeds.ts";
import { openApi } from "./feeds/openapi.ts";
import { SHAPES } from "./feeds/shapes.ts";
import { reading } from "./http/parameters.ts";
import { logRoutes } from "./log/routes.ts";
import { assetRoutes } from "./pages/assets.ts";
import { botRoute } from "./pages/bot.ts";
import { censusRoutes } from "./pages/census.ts";
import { changesRoutes } from "./pages/changes.ts";
import { dataRoute } from "./pages/data.ts";
import { homeRoutes } from "./pages/home.ts";
import { hostRoute } from "./pages/host.ts";
import { methodRoute } from "./pages/method.ts";
import { nameRoute } from "./pages/name.ts";
import { rulesRoute } from "./pages/rules.ts";
import { REGISTRY_ROUTES } from "./registry/routes.ts";
import { operatorRoute } from "./related/operator.ts";
import { sameToolsRoute } from "./related/same-tools.ts";
import { searchQuery } from "./search/in-database.ts";
import { json, type Route, single } from "./site.ts";
import { leftOutOfSlim } from "./slim.ts";
import { snapshotRoute } from "./snapshot/routes.ts";
import { versionRoutes } from "./versions/routes.ts";

// Read as input, so that the schemas allow the fields that later releases add.
const schemaRoutes = Object.entries(SHAPES).map(([name, shape]) =>
  single(`api/${name}.schema.json`, async () => json(z.toJSONSchema(shape, { io: "input" }))),
);

/** An export writes them in this order, so that a file is there before the list that links to it. */
export const ROUTES: readonly Route[] = [
  ...assetRoutes,
  ...versionRoutes.map(leftOutOfSlim),
  ...endpointRoutes,
  ...logRoutes,
  ...eventRoutes,
  ...agentRoutes,
  ...[hostRoute, operatorRoute, sameToolsRoute, nameRoute].map(leftOutOfSlim),
  ...atomRoutes,
  snapshotRoute,
  ...schemaRoutes,
  single("api/openapi.json", async (site) => json(openApi(site, MOUNTS))),
  dataRoute(() => MOUNTS),
  methodRoute,
  rulesRoute,
  botRoute,
  ...censusRoutes,
  ...changesRoutes,
  ...homeRoutes.map((route) => reading(Object.keys(searchQuery.shape), route)),
];

export const MOUNTS: Record<string, readonly Route[]> = { "/trust/": ROUTES, "/v0.1/": REGISTRY_ROUTES };
