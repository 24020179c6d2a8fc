import { endpointIdOf } from "@mcp-trust/drift";
import { emptyIndex, type TestDatabase } from "@mcp-trust/testkit/empty-index";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { list, listing } from "../../store/test/rig.ts";
import { findMentions } from "../src/reading/mentions.ts";
import { readMessage } from "../src/reading/message.ts";
import { namedHosts } from "../src/reading/targets.ts";
import { PUBLIC_URL, rawMail } from "./rig.ts";

const URL_A = "https://mcp.example.com/v1/mcp";
const ENCODED = encodeURIComponent(URL_A);
const ID = endpointIdOf(URL_A);
const HTML = { "Content-Type": "text/html; charset=utf-8" };

let index: TestDatabase;
beforeAll(async () => {
  index = await emptyIndex();
  await list(
    index.db,
    listing("com.example/Weather", [URL_A]),
    listing("org.corp/x", ["https://corp.test/mcp"]),
  );
});
afterAll(() => index.close());

/** The endpoints that a mail names, and the hosts of which it names none. */
async function namedIn(raw) {
  const hosts = await namedHosts(index.db, PUBLIC_URL, findMentions((await readMessage(raw)).text));
  return hosts.flatMap(({ host, named }) => (named.length > 0 ? named.map(({ url }) => url) : host));
}

test.each([
  ["plain", `Please remove ${URL_A}`],
  ["before a full stop", `Please remove ${URL_A}.\r\nIt is ours.`],
  ["in brackets", `Remove our server (<${URL_A}>), please`],
  ["in Markdown", `Remove [our server](${URL_A}).`],
  ["in capitals", URL_A.toUpperCase()],
  ["without its scheme", "remove mcp.example.com/v1/mcp/"],
  ["defanged", "hxxps://mcp[.]example[.]com/v1/mcp"],
  ["in the subject", "Thanks,\r\nwww.corp.test", { Subject: `Remove ${URL_A}` }],
  ["in an encoded subject", "", { Subject: `=?utf-8?B?${btoa(URL_A)}?=` }],
  ["wrapped in its path", "Remove https://mcp.example.com/v1/\r\nmcp please"],
  ["wrapped in its host", "Remove https://mcp.exam\r\nple.com/v1/mcp please"],
  ["wrapped twice", "https://mcp.\r\nexample.com/\r\nv1/mcp"],
  ["wrapped in angle brackets", "<https://mcp.example\r\n  .com/v1/mcp>"],
  [
    "quoted-printable",
    "Gr=C3=BC=C3=9Fe https://mcp.exa=\r\nmple.com/v1/mcp",
    { "Content-Transfer-Encoding": "quoted-printable" },
  ],
  ["base64", btoa(URL_A), { "Content-Transfer-Encoding": "base64" }],
  ["as an HTML link", `<p>Remove <a href="${URL_A}">this one</a></p>`, HTML],
  [
    "as HTML text",
    `<table><tr><td>URL</td><td>https://mcp.example.com<wbr>/v1&#47;mcp</td><td>now</td></table>`,
    HTML,
  ],
  ["as the label of a tracked link", `<a href="https://click.corp.test/x1">${URL_A}</a>`, HTML],
  ["by Safe Links", `https://eur01.safelinks.protection.outlook.com/?url=${ENCODED}&data=05%7C`],
  ["by Proofpoint 2", "https://urldefense.proofpoint.com/v2/url?u=https-3A__mcp.example.com_v1_mcp&d=Dw"],
  ["by Proofpoint 3", `https://urldefense.com/v3/__${URL_A}__;!!AbC!dEf$`],
  ["by Google", `https://www.google.com/url?q=${URL_A}&sa=D`],
  ["by Cisco", `https://secure-web.cisco.com/1abc/${ENCODED}`],
  ["as a registry name", "Our server is com.example/weather."],
  ["as our report", `${PUBLIC_URL}/trust/endpoints/${ID}/`],
  ["as a static copy's report", `https://mirror.test/trust/api/endpoints/${ID}.json`],
  ["as a name's page", `${PUBLIC_URL}/trust/names/com.example~_weather.html`],
  ["as a name's badge on a static copy", "https://mirror.test/x/badges/names/com.example%7E_weather.svg"],
  ["as a report on a static copy under any path", `https://mirror.test/x/endpoints/${ID}.html`],
  ["under an opening thanks", `Hi,\r\nThanks\r\nplease remove ${URL_A}`],
  ["under a closing thanks", `Please take our server off your list.\r\n\r\nThanks,\r\n${URL_A}`],
  ["under thanks and a name", `Please take our server off your list.\r\nThank you\r\nOps\r\n\r\nPS ${URL_A}`],
  ["above thanks and a signature", `Remove ${URL_A}\r\nThanks,\r\nhttps://corp.test/mcp`],
  ["under a quote", `On Monday, corp.test wrote:\r\n> https://corp.test/mcp\r\n\r\n${URL_A}`],
  ["after thanks", `Thanks!\r\nIt is ${URL_A}`],
  ["above a signature", `${URL_A}\r\n-- \r\nhttps://corp.test`],
  ["above a sign-off", `${URL_A}\r\n\r\nKind regards,\r\nOperations\r\nhttps://corp.test`],
  ["above Outlook's quote", `${URL_A}\r\n\r\nFrom: x\r\nSent: Monday\r\nhttps://corp.test`],
  ["above an HTML signature", `${URL_A}<div class="gmail_signature">corp.test</div>`, HTML],
  ["above an HTML quote", `${URL_A}<blockquote><a href="https://corp.test">site</a></blockquote>`, HTML],
  ["beside our User-Agent", `McpTrustBot/0.1.0 (+${PUBLIC_URL}/trust/bot/) from 203.0.113.9 hits ${URL_A}`],
  ["beside addresses and file names", `I am ops@corp.test, e.g. see README.md or node.js: ${URL_A}`],
])("reads a URL %s", async (_, body, headers) => {
  expect(await namedIn(rawMail(body, headers))).toEqual([URL_A]);
});

test.each([
  ["Please drop MCP.Example.com.", ["mcp.example.com"]],
  ["corp.test,mcp.example.com", ["corp.test", "mcp.example.com"]],
  ["https://corp.test\r\nThanks a lot", ["corp.test"]],
  [`${PUBLIC_URL}/trust/a2a/corp.test/`, ["corp.test"]],
  [`${PUBLIC_URL}/trust/hosts/corp.test`, ["corp.test"]],
  ["https://mcp.example.com.evil.test/v1/mcp", ["mcp.example.com.evil.test"]],
  ["https://mcp.example.com@evil.test/", ["evil.test"]],
  [`https://proxy.test/?url=${ENCODED}`, ["proxy.test"]],
  ["bücher.example", ["xn--bcher-kva.example"]],
  ["Stop crawling us!", []],
  ["Please stop crawling us.\r\nThanks,\r\nOps\r\nhttps://corp.test", []],
])("%s names %j", async (body, expected) => {
  expect(await namedIn(rawMail(body))).toEqual(expected);
});

describe("a saved message", () => {
  const text = rawMail(URL_A).toString();
  test.each([
    ["with a byte order mark", Buffer.from(`\ufeff${text}`)],
    ["in UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["with an mbox line", Buffer.from(`From a@sender.test Mon Jan  1 00:00:00 2024\n${text}`)],
    ["with a long attachment", Buffer.from(text + "QUJD\r\n".repeat(500_000))],
  ])("is read %s", async (_, raw) => {
    expect(await namedIn(raw)).toEqual([URL_A]);
  });

  test.each([[""], ["just words"], ["\x89PNG\r\n\x1a\n\0\0"]])("is not %j", async (junk) => {
    expect(await readMessage(Buffer.from(junk, "latin1"))).toBeNull();
  });

  test.each([
    ["<div>".repeat(30_000), HTML],
    ["a.".repeat(50_000), {}],
    ["<https://".repeat(11_000), {}],
    ["\0\ud800 ".repeat(1000), {}],
  ])("names nothing when it is made to tire the parser (%#)", async (body, headers) => {
    expect(await namedIn(rawMail(body, headers))).toEqual([]);
  });
});
