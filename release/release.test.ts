import { cpSync } from "node:fs";
import { join } from "node:path";
import { Product, ROOT, siteOf } from "@mcp-trust/testkit/product";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fieldsOf, losses } from "./compare.ts";
import { contentsOf, exported, preflight } from "./contents.ts";
import { buildRelease, RELEASES } from "./releases.ts";
import { CRAWL_AGAIN, storeEverything } from "./stored.ts";
import * as surface from "./surface.ts";
import { hostOf, startWorld } from "./world.ts";

if (!hasPostgres && process.env.REQUIRE_SERVICES) throw new Error("not installed: Postgres");

function expectSubset(released, today, example) {
  expect(released, "the release's list was read").toContainEqual(expect.stringContaining(example));
  expect(
    [...new Set(released)].filter((line) => !today.includes(line)),
    "gone since the release",
  ).toEqual([]);
}

describe.for(RELEASES)("release $version", ({ commit }) => {
  const products = [];
  let [world, postgres, stored, releaseRoot] = [];
  const file = (name) => join(stored.folder, name);

  function productAt(root, env) {
    const command = join(root, "dist", "mcp-trust.js");
    products.push(new Product({ ...world.env, ...env }, { hasDataDir: false, command }));
    return products.at(-1);
  }
  const released = (env) => productAt(releaseRoot, env);
  const today = (env) => productAt(ROOT, env);
  const fromBoth = (read) => Promise.all([read(released()), read(today())]);

  /** A copy of the release's embedded directory, since opening it may migrate it. */
  function withReleasedData(product) {
    cpSync(stored.embedded.product.dataDir, product.dataDir, { recursive: true });
    return product;
  }

  beforeAll(async () => {
    releaseRoot = buildRelease(commit);
    world = await startWorld();
    if (hasPostgres) postgres = await startPostgres();
    stored = await storeEverything(released, world, await postgres?.newDatabase());
  });

  afterAll(async () => {
    await Promise.all(products.map(({ close }) => close()));
    await postgres?.close();
    world?.close();
  });

  async function expectWholeAndQuiet(product, contents) {
    expect(losses(contents, await contentsOf(product))).toEqual([]);
    world.log.length = 0;
    // A changed grade is an event only once a second round confirms it.
    await product.must(CRAWL_AGAIN);
    const { probed } = JSON.parse(await product.must(CRAWL_AGAIN));
    const [before, after] = [contents.site, await exported(product)];
    expect(probed).toBe(before["api/index.json"].endpoints.length);
    expect(world.log.map(({ url }) => url.hostname)).not.toContain(hostOf("excluded"));
    const events = (site) => site["api/changes.json"].events.map(({ id, host, kind }) => [id, host, kind]);
    expect(events(after)).toEqual(events(before));
    const rows = (site) =>
      site["api/index.json"].endpoints.map((row) => [row.id, row.state, row.toolsHash, row.flags]);
    expect(rows(after).sort()).toEqual(rows(before).sort());
    const { data } = await preflight(product, world.urlOf("unlisted"));
    expect(data.remote_mcp.pin.status).toBe("unchanged");
  }

  describe("what it stored", () => {
    test("is varied enough to prove something", () => {
      const { site, waivers, optOuts } = stored.embedded.contents;
      const kinds = site["api/changes.json"].events.map(({ kind }) => kind);
      expect(kinds).toEqual(expect.arrayContaining(["tools", "gating", "grade", "a2a", "server_card"]));
      const states = site["api/index.json"].endpoints.map(({ state }) => state);
      expect(states).toEqual(expect.arrayContaining(["live", "auth_required", "payment_required"]));
      expect(JSON.stringify(site)).toContain("GHSA-aaaa-bbbb-cccc");
      expect([waivers, optOuts]).toEqual([[expect.stringContaining("party")], [hostOf("excluded")]]);
    });

    test("an embedded directory opens whole, and new rounds raise no event", async () => {
      await expectWholeAndQuiet(withReleasedData(today()), stored.embedded.contents);
    });

    test.skipIf(!hasPostgres)("a Postgres database opens whole, and new rounds raise no event", async () => {
      const { product, contents } = stored.postgres;
      await expectWholeAndQuiet(today({ DATABASE_URL: product.env.DATABASE_URL }), contents);
    });

    async function restored() {
      const product = today(postgres && { DATABASE_URL: await postgres.newDatabase() });
      await product.must(["restore", file("backup.gz")]);
      return product;
    }

    test("a backup is restored whole, and new rounds raise no event", async () => {
      // A restore starts a new epoch on purpose.
      const withoutEpoch = (key, value) => (key === "epoch" ? undefined : value);
      await expectWholeAndQuiet(
        await restored(),
        JSON.parse(JSON.stringify(stored.embedded.contents, withoutEpoch)),
      );
    });

    test("an opt-out list loads", async () => {
      const product = today(postgres && { DATABASE_URL: await postgres.newDatabase() });
      await product.must(["crawl", "--match", hostOf("excluded")]);
      await product.must(["optout", "load", "--yes", file("optouts.txt")]);
      expect(await product.must(["optout", "list"])).toContain(hostOf("excluded"));
      expect(JSON.parse(await product.must([...CRAWL_AGAIN, "--match", hostOf("excluded")])).probed).toBe(0);
    });

    async function drift() {
      const { code, stdout } = await today().run(["drift", "--json", "--baseline", file("lock.json")]);
      return [
        code,
        JSON.parse(stdout)
          .servers.map(({ status }) => status)
          .sort(),
      ];
    }

    async function pinStatus() {
      const product = today();
      cpSync(file("pins.json"), join(product.folder, "pins.json"));
      return (await preflight(product, world.urlOf("unlisted"), "--pins", "pins.json")).data.remote_mcp.pin
        .status;
    }

    test("a lock file and a pins file show no change", async () => {
      expect(await drift()).toEqual([0, Array(5).fill("unchanged")]);
      expect(await pinStatus()).toBe("unchanged");
    });

    test("a saved report is judged as the release judged it", async () => {
      const [before, after] = await fromBoth(async (product) => {
        const { code, stdout } = await product.run(["check", file("report.json"), "--json"], {
          MCP_TRUST_REGISTRY: "",
        });
        return { code, reports: JSON.parse(stdout) };
      });
      expect(before.reports).toHaveLength(5);
      expect(losses(before, after)).toEqual([]);
    });

    // Starting afresh would be quiet too, so this shows that the stored hashes are still compared.
    test("a server that changed during the upgrade is noticed", async ({ onTestFinished }) => {
      const product = await restored();
      world.edition = 3;
      onTestFinished(() => {
        world.edition = 2;
      });
      await product.must(CRAWL_AGAIN);
      const [newest, ...older] = (await exported(product))["api/changes.json"].events;
      expect(newest).toMatchObject({ host: hostOf("steady"), kind: "tools", added: ["delete_all"] });
      expect(older).toHaveLength(stored.embedded.contents.site["api/changes.json"].events.length);
      expect(await drift()).toEqual([1, ["changed", ...Array(4).fill("unchanged")]]);
      expect(await pinStatus()).toBe("changed");
    });
  });

  describe("what it offered", () => {
    test("commands, flags, settings and their variables", async () => {
      expectSubset(...(await fromBoth(surface.commandLine)), "--data-dir MCP_TRUST_DATA_DIR");
    });

    test("rule ids", async () => {
      expectSubset(...(await fromBoth(surface.ruleIds)), "hosting.etag");
    });

    test("library exports", () => {
      expectSubset(surface.packageExports(releaseRoot), surface.packageExports(ROOT), "checkDiscovery");
    });

    test("exit codes, and the fields of JSON output", async () => {
      const commands = [
        ...["steady", "hostile", "gated", "paid", "carded"].map((label) => ["check", world.urlOf(label)]),
        ["card", world.urlOf("carded")],
        ["schema", world.urlOf("steady")],
        ["inspect", world.urlOf("paid")],
        ["drift", "--baseline", file("lock.json")],
      ];
      const outputs = async (product) => {
        const lines = fieldsOf(await preflight(product, world.urlOf("hostile")), "mcp");
        for (const args of commands) {
          const { code, stdout } = await product.run([...args, "--json"]);
          lines.push(`${args.join(" ")} exits with ${code}`, ...fieldsOf(JSON.parse(stdout), args[0]));
        }
        return lines;
      };
      expectSubset(...(await fromBoth(outputs)), "check.findings[].id");
    });

    test("routes, feed fields, status fields and metrics", async () => {
      const files = Object.keys(stored.embedded.contents.site).map((path) => `/trust/${path}`);
      const paths = [...files, ...surface.pathsInCode(releaseRoot)].filter((path) => !surface.isAsset(path));
      const answers = async (product) => {
        const running = withReleasedData(product).start(["serve", "--metrics-port", "0"]);
        const { origin } = new URL(await siteOf(running));
        const api = await (await fetch(`${origin}/trust/api/openapi.json`)).json();
        const described = Object.keys(api.paths).filter((path) => !path.includes("{"));
        return [
          ...(await surface.routeAnswers(origin, [...paths, ...described])),
          ...(await surface.metricNames(await running.printed(/"metricsUrl":"([^"]+)"/))),
          ...fieldsOf(JSON.parse(await product.must(["status", "--json"])), "status"),
        ];
      };
      expectSubset(...(await fromBoth(answers)), "GET /readyz 200");
    });
  });
});
