import { z } from "zod";
import { atomRoutes } from "./atom.ts";
import { endpointRoutes } from "./endpoints.ts";
import { eventRoutes } from "./event-feeds.ts";
import { pageRoutes } from "./pages.ts";
import { SHAPES } from "./shapes.ts";
import { json, type Route, single } from "./site.ts";

// Read as input, so that the schemas allow the fields that later releases add.
const schemaRoutes = Object.entries(SHAPES).map(([name, shape]) =>
  single(`api/${name}.schema.json`, async () => json(z.toJSONSchema(shape, { io: "input" }))),
);

/** An export writes them in this order, so that a file is there before the list that links to it. */
export const ROUTES: readonly Route[] = [
  ...endpointRoutes,
  ...eventRoutes,
  ...atomRoutes,
  ...schemaRoutes,
  ...pageRoutes,
];
