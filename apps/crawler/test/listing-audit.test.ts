import { HOUR } from "@mcp-trust/core";
import { readState, writeState } from "@mcp-trust/store";
import { dueAudits, saveListingFindings } from "@mcp-trust/store/audit";
import { readmit, suspendHost } from "@mcp-trust/store/optout";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { osvWith } from "@mcp-trust/testkit/osv";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { send, serve } from "@mcp-trust/testkit/server";
import fc from "fast-check";
import { afterAll, beforeEach, expect, test } from "vitest";
import { emptyTables, list, listing, rows, tableNames, writesOf } from "../../../packages/store/test/rig.ts";
import { auditListings } from "../src/import/listing-audit.ts";
import { importOnce } from "../src/import/registry.ts";
import { crawlerOn } from "./rig.ts";

let [registry, advisories, isOsvUp] = [];
const { db, close } = await emptyIndex();
const server = await serve((call) => {
  if (call.url.pathname.startsWith("/v0.1")) return registryOf([...registry.values()])(call);
  return isOsvUp ? osvWith(advisories)(call) : send(call, 500);
});
const base = server.url("", "127.0.0.1");

beforeEach(async () => {
  await emptyTables(db);
  [registry, advisories, isOsvUp, server.log.length] = [new Map(), {}, true, 0];
});
afterAll(async () => {
  server.close();
  await close();
});

const crawler = (settings, on = db) =>
  crawlerOn(on, { registry: base, osv: base, intervalMs: 6 * HOUR, ...settings });
const run = (settings, on) => importOnce(crawler(settings, on), { onBatch() {} });
const findings = () =>
  rows(db, "select endpoint_id, findings from listing_findings where findings <> '[]' order by 1");
const agePackages = (days) =>
  rows(db, `update package_advisories set checked_at = checked_at - interval '${days} days'`);
const askedOfOsv = () =>
  server.log.splice(0).flatMap(({ rpc }) => rpc?.queries?.map((query) => query.package.name) ?? []);

function publish(name, hosts, packages = [], official = {}) {
  const declared = packages.map((identifier) => ({ registryType: "npm", identifier, version: "1.0.0" }));
  const urls = hosts.map((host) => `https://${host}/`);
  registry.set(name, entry(name, urls, { packages: declared }, official));
}

/** The database as a process sees it that is killed after this many writes. */
function dyingAfter(writes) {
  const write = (work) => (writes-- > 0 ? db.write(work) : Promise.reject(new Error("killed")));
  return { orm: db.orm, prepared: db.prepared.bind(db), isOwner: true, write };
}

test("imports that audit only what changed, killed or not, end in the findings of a whole audit", async () => {
  const [hosts, packages] = [
    ["a.test", "b.test", "c.test", "d.test"],
    ["p", "q", "r"],
  ];
  const name = fc.constantFrom("test.a/x", "test.b/x", "io.other/x", "io.other/y");
  const status = fc.constantFrom("active", "active", "deprecated", "deleted");
  const act = (does, ...parts) => fc.tuple(...parts).map((given) => () => does(...given));
  const publishing = act(
    (one, on, declared, is) => publish(one, on, declared, { status: is }),
    name,
    fc.subarray(hosts, { minLength: 1 }),
    fc.subarray(packages),
    status,
  );
  const change = fc.oneof(
    { weight: 3, arbitrary: publishing },
    act((one) => registry.delete(one), name),
    act(
      (one, ids) => Object.assign(advisories, { [one]: ids }) && agePackages(1),
      fc.constantFrom(...packages),
      fc.subarray(["GHSA-1", "MAL-2"]),
    ),
    act((isUp) => {
      isOsvUp = isUp;
      return agePackages(3);
    }, fc.boolean()),
    act(
      (host, move) => db.write((tx) => move(tx, host)),
      fc.constantFrom("a.test", "b.test"),
      fc.constantFrom(suspendHost, readmit),
    ),
  );
  const step = fc.record({
    changes: fc.array(change, { minLength: 1, maxLength: 3 }),
    writes: fc.nat(12),
    isWhole: fc.boolean(),
  });
  const seen = new Set();
  for (const { changes, writes, isWhole } of fc.sample(step, { seed: 19, numRuns: 25 })) {
    for (const apply of changes) await apply();
    const settings = isWhole ? { intervalMs: 0 } : {};
    await run(settings, dyingAfter(writes)).catch((error) => {
      expect(error.message).toBe("killed");
      seen.add("killed");
      return run(settings);
    });
    const incremental = await findings();
    await rows(db, "delete from listing_findings; delete from listed_packages");
    await writeState(db, "listingAudit", "other rules");
    await auditListings(crawler());
    expect(incremental).toEqual(await findings());
    for (const row of incremental) for (const { id } of JSON.parse(row.findings)) seen.add(id);
  }
  expect([...seen].sort()).toEqual([
    "advisories_not_checked",
    "killed",
    "listed_package_advisories",
    "registry_status",
    "third_party_registry_listing",
  ]);
});

test("OSV is asked once a day about each package that is listed, and about a new one at once", async () => {
  publish("test.a/x", ["a.test"], ["p", "q"]);
  publish("test.b/x", ["b.test"], ["p"]);
  await run();
  expect(askedOfOsv().sort()).toEqual(["p", "q"]);
  publish("test.a/x", ["a.test"], ["p", "r"]);
  await run();
  expect([askedOfOsv(), await findings()]).toEqual([["r"], []]);
  advisories.p = ["GHSA-1"];
  await agePackages(1);
  await run();
  expect([askedOfOsv().sort(), (await findings()).length]).toEqual([["p", "r"], 2]);
  expect(await rows(db, "select from package_advisories")).toHaveLength(2);
});

test("packages that were listed while OSV was off are asked about once it is on", async () => {
  publish("test.a/x", ["a.test"], ["p"]);
  await run({ osv: null });
  expect((await findings())[0].findings).toContain("advisories_not_checked");
  await run();
  expect([askedOfOsv(), await findings()]).toEqual([["p"], []]);
});

test("an advisory that came while a host was suspended reaches it when it returns", async () => {
  for (const name of ["a", "b"]) publish(`test.${name}/x`, [`${name}.test`], ["p"]);
  await run();
  await db.write((tx) => suspendHost(tx, "a.test"));
  advisories.p = ["GHSA-1"];
  await agePackages(1);
  await run();
  await db.write((tx) => readmit(tx, "a.test"));
  await auditListings(crawler());
  expect(await findings()).toHaveLength(2);
});

test("an import audits no endpoint but those of the listing that changed", async () => {
  for (const host of ["a.test", "b.test"]) publish(`io.other/${host}`, [host]);
  await run();
  await rows(db, "delete from listing_findings");
  publish("io.other/a.test", ["a.test"], ["p"]);
  await run();
  expect(await findings()).toHaveLength(1);
});

test("an audit stays due when its listing changes while it runs", async () => {
  await list(db, listing("a/x", ["https://a.test/"]));
  const [read] = (await dueAudits(db).next()).value;
  await list(db, listing("a/x", ["https://a.test/"], "deprecated"));
  await saveListingFindings(db, [{ ...read, findings: [] }]);
  expect(await rows(db, "select from audits_due")).toHaveLength(1);
});

test("a whole walk rewrites no row for an unchanged listing, and takes no lock to compare it", async () => {
  publish("io.other/x", ["a.test", "b.test"], ["p"]);
  publish("io.other/y", ["a.test"], [], { status: "deprecated" });
  await run();
  const tables = (await tableNames(db)).filter((name) => name !== "index_state");
  const versions = () => Promise.all(tables.map((name) => rows(db, `select ctid, xmin from ${name}`)));
  const [before, { wholeStartedAt }] = [await versions(), await readState(db, "import")];
  await run({ intervalMs: 0 });
  expect((await readState(db, "import")).wholeStartedAt).not.toBe(wholeStartedAt);
  expect(await versions()).toEqual(before);

  const saveOne = () => list(db, listing("a/x", ["https://a.test/"]));
  expect([await writesOf(db, saveOne), await writesOf(db, saveOne)]).toEqual([1, 0]);
});
