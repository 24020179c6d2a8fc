import { entry } from "@mcp-trust/testkit/registry";
import { hasPostgres, type Postgres, startPostgres } from "@mcp-trust/testkit/services";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { reportsLinkedFrom, startSite, type TestSite } from "./site-world.ts";

for (const database of ["PGlite", "Postgres"]) {
  describe.skipIf(database === "Postgres" && !hasPostgres)(`search on ${database}`, () => {
    let site: TestSite;
    let postgres: Postgres | undefined;
    beforeAll(async () => {
      if (database === "Postgres") postgres = await startPostgres();
      site = await startSite(postgres && { DATABASE_URL: postgres.url });
    });
    afterAll(async () => {
      await site.close();
      await postgres?.close();
    });

    async function found(query: string | Record<string, string>): Promise<string[]> {
      const response = await site.get(`?${new URLSearchParams(query)}`);
      expect(response.status).toBe(200);
      return reportsLinkedFrom(await response.text());
    }

    test.each([
      { by: "a registry name", query: "q=com.stranger/tides", is: ["tides"] },
      { by: "the start of a title, in any case", query: "q=ALMAN", is: ["tides"] },
      { by: "a host", query: "q=ledger.site.localhost", is: ["ledger"] },
      { by: "a tool's name", query: "q=water_level", is: ["tides"] },
      { by: "a word inside a tool's name", query: "q=high", is: ["tides"] },
      { by: "a tool that was added", query: "q=store_memo", is: ["notes"] },
      { by: "no tool that was removed", query: "q=jot_down", is: [] },
      { by: "all words of a term together", query: "q=almanac-ledger", is: [] },
      { by: "one term, in a listing", query: "q=unheard+almanac", is: ["tides"] },
      { by: "no query operator", query: "q='!:*|%26\\", is: [] },
      { by: "state, with the form's empty fields", query: "q=&grade=&state=auth_required", is: ["ledger"] },
      { by: "words and a flag", query: "q=notes&flag=concealment", is: ["notes"] },
      { by: "words and no flag", query: "q=notes&flag=none", is: ["ledger"] },
      { by: "grade and protocol", query: "grade=F&protocol=2025-11-25&flag=any", is: ["notes"] },
      { by: "a capability", query: "capability=deletes", is: ["notes"] },
      { by: "a capability that none has", query: "capability=pays", is: [] },
      { by: "no capability, which an unread list does not prove", query: "q=notes&capability=none", is: [] },
      { by: "transport", query: "transport=sse", is: [] },
      { by: "relevance", query: "q=notes", is: ["notes", "ledger"] },
      { by: "best first", query: "q=notes&sort=best", is: ["ledger", "notes"] },
      { by: "either of two states", query: "q=notes&state=live,auth_required", is: ["notes", "ledger"] },
      {
        by: "a repeated filter",
        query: "q=notes&state=live&state=&state=auth_required",
        is: ["notes", "ledger"],
      },
      { by: "worst first", query: "q=notes&sort=worst", is: ["notes", "ledger"] },
    ])("finds by $by", async ({ query, is }) => {
      expect(await found(query)).toEqual(is.map((label) => site.idOf(label)));
    });

    test("a pasted URL finds its endpoint, or else its host's", async () => {
      expect(await found({ q: `${site.urlOf("gateway", "/b")}#x` })).toEqual([site.idOf("gateway", "/b")]);
      expect(await found({ q: site.urlOf("gateway", "/other") })).toHaveLength(3);
    });

    test.each(["best", "worst", "url", "tools", "checked"])(
      "pages sorted by %s hold each endpoint once",
      async (sort) => {
        const ids = [...(await found({ sort })), ...(await found({ sort, page: "2" }))];
        expect([ids.length, new Set(ids).size]).toEqual([62, 62]);
      },
    );

    test("it follows the registry, and the export reads the same database", async () => {
      site.rows[0] = entry("localhost.site/tides", [site.urlOf("tides")], { title: "Sea clock" });
      site.rows[3] = entry("localhost.site/Notes", [site.urlOf("ledger")], {}, { status: "deleted" });
      await site.crawl();
      expect([await found("q=almanac"), await found("q=ledger")]).toEqual([[], []]);
      expect(await found("q=clock+water")).toEqual([site.idOf("tides")]);
      expect(await site.text(`endpoints/${site.idOf("ledger")}.html`)).toContain("It left the registry");
      expect((await site.product.exported())("census")).toMatchObject({ endpoints: 61 });
    });
  });
}
