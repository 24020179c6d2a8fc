import { expect, test } from "vitest";
import { normaliseUrl, parseHost, typedUrl } from "../src/index.ts";

test.each([
  ["HTTPS://MCP.Example.com:443/a/../Mcp/?#top", "https://mcp.example.com/Mcp/"],
  ["https://example.com./mcp?b=1&a=2", "https://example.com/mcp?b=1&a=2"],
  ["https://bücher.example", "https://xn--bcher-kva.example/"],
  ["https://{region}.example.com/mcp", "https://eu.example.com/mcp"],
  [
    "https://example.com/mcp?login&keenable_title=x&monkey=1&token=",
    "https://example.com/mcp?login&keenable_title=x&monkey=1&token=",
  ],
])("%s is asked as %s", (listed, normalised) => {
  expect(normaliseUrl(listed, new Map([["region", "eu"]]))).toMatchObject({
    normalised,
    shown: normalised,
    problem: null,
  });
});

test.each([
  [
    "https://{tenant}.Example.com/{region}",
    "template",
    "https://{tenant}.Example.com/{region}",
    "{tenant}.example.com",
  ],
  [
    "https://Example.com.:{port}/mcp?key=abc",
    "template",
    "https://Example.com.:{port}/mcp?key=REDACTED",
    "example.com",
  ],
  [
    "https://example.com/mcp?x=1&apiKey=abc",
    "credential",
    "https://example.com/mcp?x=1&apiKey=REDACTED",
    "example.com",
  ],
  ["https://me:pw@example.com/mcp", "credential", "https://REDACTED@example.com/mcp", "example.com"],
  ["javascript:alert(1)", "invalid", "javascript:alert(1)", ""],
])("%s is not asked: %s", (listed, problem, shown, host) => {
  expect(normaliseUrl(listed, new Map([["region", "eu"]]))).toMatchObject({ problem, shown, host });
});

test.each([
  [" https://Example.com.:8443/mcp ", "example.com"],
  ["example.com:8443", "example.com"],
  ["not a host", null],
  ["*.example.com", null],
  ["", null],
])("the host in %j is %s", (input, host) => {
  expect(parseHost(input)).toBe(host);
});

test.each([
  ["example.com/mcp?token=abc&tools=a", "https://example.com/mcp?tools=a", "https://example.com/mcp?tools=a"],
  [
    "https://me:pw@example.com/s/a8Fk29dLq0ZxW71m/mcp",
    "https://example.com/s/a8Fk29dLq0ZxW71m/mcp",
    "https://example.com/s/REDACTED/mcp",
  ],
  [
    "https://example.com/weather-forecast-server-v2/mcp",
    "https://example.com/weather-forecast-server-v2/mcp",
    "https://example.com/weather-forecast-server-v2/mcp",
  ],
])("typed %s is asked as %s and shown as %s", (input, url, shown) => {
  expect(typedUrl(input)).toMatchObject({ url, shown });
});
