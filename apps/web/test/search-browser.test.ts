import { join } from "node:path";
import { hasChromium, hostFiles, openBrowser } from "@mcp-trust/testkit/browser";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { Product, siteOf } from "@mcp-trust/testkit/product";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { type LoopbackServer, send, serve } from "@mcp-trust/testkit/server";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

/** By the first label of the host. One without tools asks for a sign-in, or is `down`. */
const SERVERS = {
  gateway: { name: "io.github.github/github-mcp-server", title: "GitHub" },
  stars: { name: "io.github.ann/github-stars", tools: [tool("count")] },
  down: { name: "io.github.ann/weather" },
  sky: { name: "io.github.bo/sky", description: "Says what the <b>weather</b> is.", tools: [tool("now")] },
  farm: { name: "com.farm/crops", tools: [tool("get_forecast"), tool("get_weather"), tool("post_yield")] },
  ciel: { name: "fr.ciel/mcp", title: "Météo France", tools: [tool("pluie")] },
  tian: { name: "cn.tian/mcp", description: "查询全国城市天气预报", tools: [tool("cha")] },
  chat: { name: "com.chat/slack", tools: [tool("say")] },
  blog: { name: "com.blog/posts", tools: [tool("post_article")] },
  mail: { name: "com.mail/letters", tools: [tool("post_letter")] },
};

describe.skipIf(!hasChromium)("search in Chromium", () => {
  let browser: Browser;
  let product: Product;
  let servers: LoopbackServer[];
  const roots: Record<string, string> = {};

  beforeAll(async () => {
    const sites = await serve((call) => {
      const label = call.url.hostname.split(".")[0];
      if (call.url.pathname !== "/mcp") return send(call, 404);
      if (label === "down") return send(call, 503);
      const { tools } = SERVERS[label];
      return tools ? plainMcp({ tools })(call) : send(call, 401, "", { "www-authenticate": "Bearer" });
    });
    const rows = Object.entries(SERVERS).map(([label, { name, tools, ...claims }]) =>
      entry(name, [sites.url("/mcp", `${label}.site.localhost`)], claims),
    );
    const registry = await serve(registryOf(rows));
    product = new Product({ MCP_TRUST_REGISTRY: registry.url("", "127.0.0.1") });
    await product.must(["crawl"]);
    await product.must(["export", "site"]);
    const files = await hostFiles(join(product.folder, "site"), "/copy/");
    servers = [sites, registry, files];
    roots.exported = files.url("/copy/", "127.0.0.1");
    [roots.served, browser] = await Promise.all([siteOf(product.start(["serve"])), openBrowser()]);
  });
  afterAll(async () => {
    await Promise.all([browser.close(), product.close()]);
    for (const server of servers) server.close();
  });

  describe.each([
    { form: "served", width: 1200 },
    { form: "served", width: 390 },
    { form: "exported", width: 1200 },
    { form: "exported", width: 390 },
  ])("$form at $width px", ({ form, width }) => {
    let page: Page;
    beforeAll(async () => {
      page = await browser.newPage({ viewport: { width, height: 844 } });
    });
    afterAll(() => page.close());

    async function shown(): Promise<string[]> {
      await page.locator("#tally", { hasText: /endpoint/ }).waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
      const addresses = await page.locator(".endpoints tbody a:visible").allInnerTexts();
      return addresses.map((address) => /(\w+)\.site\./.exec(address)[1]);
    }

    async function found(query: string): Promise<string[]> {
      await page.goto(`${roots[form]}?${query}`);
      return shown();
    }

    async function follow(role: "link" | "button", name: string): Promise<string[]> {
      await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name }).click()]);
      return shown();
    }

    const reasons = () => page.locator(".why").allInnerTexts();
    const activeFilters = () =>
      page.getByRole("list", { name: "Active filters" }).getByRole("link").allInnerTexts();

    test("a name comes before a description, and that before a tool, and each row says which", async () => {
      expect(await found("q=weather")).toEqual(["down", "sky", "farm"]);
      expect(await reasons()).toEqual([
        "Found in: name",
        "Found in: description “Says what the <b>weather</b> is.”",
        expect.stringMatching(/^Found in: tool get_weather/),
      ]);
      expect(await page.locator(".why mark").allInnerTexts()).toEqual(["weather"]);
    });

    test("a listing with the task's rarest term is found, and says what it lacks", async () => {
      expect(await found("q=post+to+Slack")).toEqual(["chat"]);
      expect(await reasons()).toEqual(["Found in: name · without “post”"]);
    });

    // The width changes nothing about what is found.
    const queries = [
      { q: "github", is: ["gateway", "stars"] },
      { q: "forecasts", is: ["farm"] },
      { q: "meteo", is: ["ciel"] },
      { q: "MÉTÉO", is: ["ciel"] },
      { q: "天气", is: ["tian"] },
      { q: "天空", is: [] },
      { q: "com.stranger/slack", is: [] },
    ];
    test.each(width > 390 ? queries : [])("$q finds $is", async ({ q, is }) => {
      expect(await found(`q=${q}`)).toEqual(is);
    });

    test("several states can be chosen, and after Back the controls match the results", async () => {
      expect(await found("q=github&state=live")).toEqual(["stars"]);
      const signIn = page.locator("[name=state][value=auth_required]");
      await signIn.check();
      await page.getByLabel("Sort").selectOption("url");
      expect(await follow("button", "Apply")).toEqual(["gateway", "stars"]);
      await page.getByRole("searchbox").fill("weather");
      expect(await follow("button", "Search")).toEqual(["farm", "sky"]);

      await page.goBack();
      expect(await shown()).toEqual(["gateway", "stars"]);
      expect([await page.getByRole("searchbox").inputValue(), await signIn.isChecked()]).toEqual([
        "github",
        true,
      ]);
      await page.goBack();
      expect(await shown()).toEqual(["stars"]);
      expect([await page.getByLabel("Sort").inputValue(), await signIn.isChecked()]).toEqual([
        "relevance",
        false,
      ]);
    });

    test("each filter is shown and can be removed, also the host, which has no control", async () => {
      const query = "q=weather&host=sky.site.localhost&grade=A,B&grade=C,D,F&state=live";
      expect(await found(query)).toEqual(["sky"]);
      const grades = [..."ABCDF"].map((grade) => `grade: ${grade} ×`);
      expect(await activeFilters()).toEqual([
        "host: sky.site.localhost ×",
        ...grades,
        "state: Live ×",
        "Remove all",
      ]);
      expect(await follow("link", "Remove host")).toEqual(["sky", "farm"]);
      await follow("link", "Remove grade: B");
      expect(await page.locator("[name=grade]:checked").count()).toBe(4);
      expect(await follow("link", "Remove all")).toEqual(["down", "sky", "farm"]);
      expect(await activeFilters()).toEqual([]);
    });
  });
});
