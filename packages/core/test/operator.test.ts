import { expect, test } from "vitest";
import { operatorOf } from "../src/operator.ts";

test.each([
  ["a.b.example.com", [], "example.com"],
  ["mcp.example.co.uk", [], "example.co.uk"],
  ["mcp.tides.workers.dev", [], "tides.workers.dev"],
  ["tides.github.io", [], "tides.github.io"],
  ["github.io", [], "github.io"],
  ["my_server.example.com", [], "example.com"],
  ["192.0.2.1", [], "192.0.2.1"],
  ["[2001:db8::1]", [], "[2001:db8::1]"],
  ["localhost", [], "localhost"],
  ["a.b.apps.example.com", ["apps.example.com"], "b.apps.example.com"],
  ["apps.example.com", ["apps.example.com"], "apps.example.com"],
  ["a.myapps.example.com", ["apps.example.com"], "example.com"],
  ["a.b.eu.example.com", ["eu.example.com", "example.com"], "b.eu.example.com"],
  ["mcp.tides.workers.dev", ["dev"], "tides.workers.dev"],
])("%s with the shared suffixes %j is run by %s", (host, suffixes, operator) => {
  expect(operatorOf(host, suffixes)).toBe(operator);
});
