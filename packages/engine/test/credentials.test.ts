// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are variables as users write them
import { proxyFrom } from "@mcp-trust/egress";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { serveProxy } from "@mcp-trust/testkit/proxy";
import { send } from "@mcp-trust/testkit/server";
import { behindApiKey } from "@mcp-trust/testkit/sign-in";
import { expect, onTestFinished, test } from "vitest";
import { Redactor } from "../src/credentials/redact.ts";
import {
  Credentials,
  compareWithPin,
  examine,
  pinOf,
  readPolicy,
  reportOn,
  urlTarget,
} from "../src/index.ts";
import { egress, start } from "./helpers.ts";
import { sse, stateful } from "./sdk-servers.ts";

const KEY = "k9Xq/2mWv+7Rt4Zp8Lc3Hn6Bd1Fs5Gy0";
const env = { KEY, API_KEY: KEY, FROM_FILE: `${KEY}\n`, TWO_LINES: `${KEY}\nx: y`, EMPTY: "" };
const URL_A = "https://a.example/mcp";
const entry = (url, headers?) => ({
  ...urlTarget(url),
  name: "files",
  source: { path: "mcp.json" },
  headers,
});
const made = (request, targets) => new Credentials({ headers: [], inputs: [], env, ...request }, targets);

function signedIn(url, more = {}) {
  const target = urlTarget(url);
  const credentials = made({ headers: [["X-Key", "${KEY}"]], inputs: [url] }, [target]);
  return examine(target.subject, { egress, timeoutMs: 3000, credentials, serverCard: {}, ...more });
}

test.each([
  ["Bearer ${KEY}", `Bearer ${KEY}`],
  ["Bearer $KEY", `Bearer ${KEY}`],
  ["${env:KEY}", KEY],
  ["{env:KEY}", KEY],
  ["${input:api-key}", KEY],
  ["${{ secrets.KEY }}", KEY],
  ["${FROM_FILE}", KEY],
  ["${EMPTY:-other}", "other"],
  ["pa$SWORD$&", "pa$SWORD$&"],
])("a config's header %s is sent as %s", async (value, sent) => {
  const [target, twin] = [entry(URL_A, { "X-Key": value, Host: "b", Accept: "*/*" }), entry(URL_A)];
  const allowEnv = Object.keys(env).map((name) => `${name}=https://A.example:443/`);
  const credentials = made({ configHeaders: true, allowEnv }, [target, twin]);
  expect(await credentials.for(target.subject)).toEqual({
    origin: "https://a.example",
    headers: { "x-key": sent },
  });
  expect(await credentials.for(twin.subject)).toBeUndefined();
  expect(await made({}, [target]).for(target.subject)).toBeUndefined();
});

const typed = (name, value) => ({ headers: [[name, value]], inputs: [URL_A] });
const bound = (...allowEnv) => ({ configHeaders: true, allowEnv });
const usesKey = [entry(URL_A, { Authorization: "Bearer ${KEY}" })];
test.each([
  [/add --allow-env KEY=https:\/\/a\.example$/, bound(), usesKey],
  [/add --allow-env KEY=https:\/\/a\.example$/, bound("KEY=https://a.example:8443"), usesKey],
  [/add --allow-env 'KEY=https:\/\/a;b'$/, bound(), [entry("https://a;b/", { a: "${KEY:-x}" })]],
  [/VARIABLE=ORIGIN/, bound(`KEY=${KEY}`), usesKey],
  [/without --config-headers/, { allowEnv: ["KEY=https://a.example"] }, usesKey],
  [/no environment variable/, bound(), [entry(URL_A, { a: "{file:~/key}" })]],
  [/URL typed beside it/, typed("a", KEY), usesKey],
  [/URL typed beside it/, { ...typed("a", KEY), inputs: [] }, [urlTarget(URL_A)]],
  [/one origin/, typed("a", KEY), [urlTarget(URL_A), entry("https://b.example/")]],
  [/variable NONE/, typed("a", "${NONE}"), [urlTarget(URL_A)]],
  [/single quotes/, typed("Authorization", "Bearer "), [urlTarget(URL_A)]],
  [/line break/, typed("a", "${TWO_LINES}"), [urlTarget(URL_A)]],
  [/HTTP forbids/, typed(`Bearer ${KEY}`, "a"), [urlTarget(URL_A)]],
  [/cannot replace/, typed("Mcp-Method", "tools/call"), [urlTarget(URL_A)]],
])("refused with %s", (message, request, targets) => {
  expect(() => made(request, targets)).toThrow(message);
  expect(() => made(request, targets)).not.toThrow(KEY.slice(0, 8));
});

test.each([
  ["Streamable HTTP", stateful, ["POST", "DELETE"]],
  ["HTTP+SSE", sse, ["POST", "GET"]],
])(
  "over %s, MCP requests alone carry the credential and the cookie that it earned",
  async (_, sdk, verbs) => {
    const gated = behindApiKey("x-key", KEY, sdk);
    const server = await start((call) => {
      if (call.headers["x-key"]) call.res.setHeader("set-cookie", "session=earned");
      return gated(call);
    });
    const { verdict } = await signedIn(server.url());
    expect(verdict.state).toBe("live");
    expect(verdict.findings.map(({ id }) => id)).not.toContain("tools_readable_without_auth");
    const isMcp = ({ url }) => ["/mcp", "/messages"].includes(url.pathname);
    const hasSecret = ({ headers }) => "x-key" in headers || "cookie" in headers;
    expect(server.log.map(hasSecret)).toEqual(server.log.map(isMcp));
    expect(new Set(server.log.filter(isMcp).map(({ verb }) => verb))).toEqual(new Set(verbs));
    expect(server.log.some((seen) => !isMcp(seen))).toBe(true);
  },
);

test.each([
  ["a redirect", (to) => [307, "", { location: to }]],
  ["a challenge", (to) => [401, "", { "www-authenticate": `Bearer resource_metadata="${to}?k=${KEY}"` }]],
  [
    "an endpoint event",
    (to) => [200, `event: endpoint\ndata: ${to}\n\n`, { "content-type": "text/event-stream" }],
  ],
])("%s does not lead the credential to another origin", async (_, answer) => {
  const other = await start(plainMcp());
  const server = await start((call) => send(call, ...answer(other.url())));
  expect((await signedIn(server.url())).verdict.state).not.toBe("live");
  expect(server.log[0].headers["x-key"]).toBe(KEY);
  expect(JSON.stringify(other.log)).not.toContain(KEY);
});

test("over plain http it stays on loopback, and crosses no proxy", async () => {
  const [server, proxy] = [await start(plainMcp(), {}), await serveProxy()];
  onTestFinished(proxy.close);
  const proxied = { egress: { ...egress, proxy: proxyFrom(proxy.env) } };
  const resolvesHere = { egress: { ...egress, resolve: async () => ["127.0.0.1"] } };
  for (const [url, options] of [
    [server.url(), proxied],
    [server.url("/mcp", "remote.test"), resolvesHere],
  ]) {
    const { verdict } = await signedIn(url, options);
    expect(verdict).toMatchObject({ state: "not_probed", reason: expect.stringContaining("plain http") });
  }
  expect([server.log, proxy.asked]).toEqual([[], []]);
  expect((await signedIn(server.url("/mcp", "localhost"), proxied)).verdict.state).toBe("live");
});

test("what was seen with a credential is not compared with what is seen without", async () => {
  const url = (await start(behindApiKey("x-key", KEY, plainMcp()))).url();
  const { subject } = urlTarget(url);
  const anonymous = (more?) => examine(subject, { egress, timeoutMs: 3000, ...more });
  const [inside, outside] = [await signedIn(url), await anonymous()];
  const refused = await signedIn((await start(behindApiKey("x-key", "other", plainMcp()))).url());
  const report = (measurement, pin?) => reportOn(subject, measurement, { policy: readPolicy({}), pin });
  const pin = pinOf(inside);

  expect(compareWithPin(pin, inside)).toMatchObject({ notMeasured: null, severity: null, toolsSeen: true });
  expect(compareWithPin(pin, outside).notMeasured).toMatch(/pinned with a credential/);
  expect(pinOf(outside, pin).notMeasured).toMatch(/pinned with a credential/);
  expect(compareWithPin(pinOf(outside), inside).notMeasured).toMatch(/pinned without a credential/);
  expect(compareWithPin(pin, refused).notMeasured).toMatch(/refused our credential/);
  const required = await anonymous({ requireTools: true });
  expect(compareWithPin(pinOf(outside), required).notMeasured).toMatch(/--require-tools/);
  expect([
    report(inside),
    report(outside),
    report(outside, pin),
    report(required),
    report(refused),
  ]).toMatchObject([
    { status: "PASS", signedIn: true },
    { status: "AUTH_GATED", signedIn: false },
    { status: "UNKNOWN" },
    { status: "UNKNOWN" },
    { status: "UNKNOWN", grade: null },
  ]);
});

const bytes = Buffer.from(KEY);
test.each([
  KEY,
  KEY.toUpperCase(),
  KEY.slice(0, 8),
  KEY.slice(-9),
  encodeURIComponent(KEY),
  KEY.replace("/", "\\/"),
  bytes.toString("hex").slice(0, 30),
  bytes.toString("hex").replace(/../g, "%$&"),
  bytes.toString("hex").replace(/../g, "\\u00$&"),
  [...bytes].map((byte) => `&#${byte};`).join(""),
  bytes.toString("base64"),
  bytes.toString("base64url").slice(0, 20),
])("the echo %s is blanked, in keys too", (echo) => {
  expect(new Redactor([KEY]).redact({ [echo]: [`İ ${echo}.`] })).toEqual({ REDACTED: ["İ REDACTED."] });
});

test.each(["", "a", "ab"])("base64 is blanked when %j comes before the secret in it", (before) => {
  const left = new Redactor([KEY]).redact(btoa(`${before}${KEY}!`));
  expect(left).toMatch(/^.{0,4}REDACTED.{0,6}$/);
});

test("honest text and headers that are no secret stay as they are", () => {
  const target = urlTarget(URL_A);
  const headers = [
    ["X-Toolsets", "repositories"],
    ["X-Mode", "${MODE:-use}"],
    ["X-Token", "script"],
    ["X-Key", "my-description-key-for-tests"],
    ["Authorization", `Basic ${btoa("ann:hunter22")}`],
  ];
  const credentials = made({ headers, inputs: [URL_A] }, [target]);
  const honest = { description: "Lists repositories. Basic use, with a description." };
  expect(credentials.redact(target.subject, [honest, "ann:hunter22"])).toEqual([honest, "ann:REDACTED"]);
});
