import { hasChromium, hostFiles, openBrowser } from "@mcp-trust/testkit/browser";
import type { LoopbackServer } from "@mcp-trust/testkit/server";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startSite, type TestSite } from "./site-world.ts";

describe.skipIf(!hasChromium)("reports in Chromium", () => {
  let site: TestSite;
  let browser: Browser;
  let fileHost: LoopbackServer;
  beforeAll(async () => {
    // Without their shared suffix, all the hosts belong to one operator.
    [site, browser] = await Promise.all([startSite({ MCP_TRUST_SHARED_SUFFIX: "test.localhost" }), openBrowser()]);
    await site.product.must(["export", "site"]);
    fileHost = await hostFiles(site.exportFolder, "/copy/");
  });
  afterAll(async () => {
    fileHost.close();
    await Promise.all([browser.close(), site.close()]);
  });

  async function follow(page: Page, name: string | RegExp): Promise<void> {
    await page.getByRole("link", { name }).first().click();
    await page.waitForLoadState();
    expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBeLessThanOrEqual(0);
  }

  test.each([
    ["served", 1280],
    ["served", 390],
    ["exported", 1280],
    ["exported", 390],
  ])("%s, at %i px: from a report to its change, its operator and the same tools", async (form, width) => {
    const root = form === "served" ? site.url : fileHost.url("/copy/", "127.0.0.1");
    const page = await browser.newPage({ viewport: { width, height: 900 } });
    onTestFinished(() => page.close());
    const shot = (n) => process.env.SHOTS && page.screenshot({ path: `${process.env.SHOTS}/${n}-${form}-${width}.png`, fullPage: n !== "report" }); // SHOT
    const notes = site.idOf("notes");
    const ownFeed = async (): Promise<string> => {
      const link = page.getByRole("link", { name: "Atom feed of this endpoint" });
      expect((await link.boundingBox())?.y).toBeLessThan(900);
      const href = await link.getAttribute("href");
      expect(await page.locator("link[rel=alternate]").getAttribute("href")).toBe(href);
      return new URL(href ?? "", page.url()).href;
    };

    await page.goto(`${root}endpoints/${notes}.html`);
    await shot("report"); // SHOT
    expect(await ownFeed()).toBe(`${root}feeds/${notes}.atom`);
    expect(await page.locator("#changes .quiet code").allInnerTexts()).toContain("save_note /description");
    expect(await page.locator("#findings li", { hasText: "list is public" }).locator(".fix").count()).toBe(0);
    expect(await page.locator(".summary .tag.bad").allInnerTexts()).toContain("Review");
    await follow(page, /save_note|store_memo/);
    await shot("event"); // SHOT
    expect(await ownFeed()).toBe(`${root}feeds/${notes}.atom`);

    await page.goto(`${root}endpoints/${site.idOf("flaky")}.html`);
    await shot("broken"); // SHOT
    expect(await page.locator("#why").innerText()).toMatch(/Answer (?:initialize|server\/discover) with/);
    await follow(page, "All hosts of site.localhost");
    await shot("operator"); // SHOT
    expect(await page.locator(".lead").innerText()).toBe("8 listed endpoints on 6 hosts, 2 of them flagged.");

    await page.goto(`${root}endpoints/${site.idOf("gateway", "/a")}.html`);
    await follow(page, "Endpoints with the same tools");
    await shot("tools"); // SHOT
    expect(await page.locator("table.endpoints tbody tr").count()).toBe(3);
  });
});
