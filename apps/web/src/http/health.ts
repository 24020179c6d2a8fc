import { type Database, readState } from "@mcp-trust/store";
import { Hono } from "hono";

/** `/healthz`: the process answers. `/readyz`: its database does too. */
export function healthApp(db: Database): Hono {
  return new Hono()
    .get("/healthz", (c) => c.text("ok\n"))
    .get("/readyz", (c) =>
      readState(db, "epoch").then(
        () => c.text("ok\n"),
        () => c.text("the database does not answer\n", 503),
      ),
    );
}
