import { tool } from "@mcp-trust/testkit/mcp";
import { expect, test } from "vitest";
import { capabilitiesOf } from "../src/capabilities/tool.ts";
import { allCapabilities, findingsOf, judgeRound } from "../src/index.ts";
import { capabilityRules } from "../src/rules/tools/capabilities.ts";
import { answering, live, play } from "./rounds.ts";

const taking = (properties) => ({ inputSchema: { type: "object", properties } });
const described = (name, description) => taking({ [name]: { type: "string", description } });
const DESTRUCTIVE = { annotations: { readOnlyHint: false, destructiveHint: true } };

test.each([
  ["delete_account", "", taking({ password: {} }), "deletes takes_credentials"],
  ["run_script_and_send_mail", "", {}, "runs_code sends"],
  ["pages", "Creates, publishes or deletes a page.", {}, "deletes sends"],
  ["files", "Manages files.", taking({ action: { enum: ["list", "delete", "upload"] } }), "deletes sends"],
  ["grant", "Grants a right.", taking({ right: { enum: ["read", "delete"] } }), ""],
  ["browser_resize", "Changes the window's size.", DESTRUCTIVE, ""],
  ["browser_evaluate", "Evaluates a JavaScript expression in the tab.", {}, "runs_code"],
  ["evaluate_essay", "Evaluates an essay.", {}, ""],
  ["page_helper", "", described("source", "JavaScript to run in the tab"), "runs_code"],
  ["make_video", "", described("script", "What the narrator says"), ""],
  ["format_sql", "", taking({ sql: {} }), ""],
  ["execute_sql", "Runs a read-only SQL query.", {}, ""],
  ["execute_sql", "Runs any statement.", {}, "runs_code"],
  ["execute_search", "Executes a search.", {}, ""],
  ["token_transfer_flows", "Analyzes the transfers of a wallet.", {}, ""],
  ["transfer_analysis", "Which wallets a token went to.", {}, ""],
  ["transfer_call", "Hands the caller to a colleague.", {}, ""],
  ["transfer", "Moves coins to another wallet.", taking({ recipient: {} }), "pays"],
  ["broadcast_tx", "Broadcasts a signed transaction.", {}, "pays"],
  ["create_payment_link", "", {}, ""],
  ["create_sort_order", "Orders the columns.", {}, ""],
  ["withdraw_application", "", {}, ""],
  ["remove_background", "Removes the background of a photo.", {}, ""],
  ["untrash", "Removes a note from the trash.", {}, ""],
  ["create_draft", "", taking({ bcc: {} }), ""],
  ["search_mail", "", taking({ recipient: {} }), ""],
  ["get_weather", "", taking({ bcc: {} }), "sends"],
  ["get_price", "The price of a coin.", taking({ token: {} }), ""],
  ["get_profile", "", taking({ token: {} }), "takes_credentials"],
])("%s, described as %j, with %j: %j", (name, description, more, expected) => {
  expect(capabilitiesOf({ name, description, ...more }).capabilities.join(" ")).toBe(expected);
});

test.each([null, 7, [], { name: 7, description: {}, inputSchema: "x", annotations: [] }])(
  "the malformed tool %j has none",
  (definition) => expect(capabilitiesOf(definition).capabilities).toEqual([]),
);

test.each([
  [[tool("resize", "", DESTRUCTIVE)], [], "info", '"resize": declared destructive.'],
  [[tool("delete_note", "", DESTRUCTIVE)], [], "info", '"delete_note": can delete data.'],
  [[tool("pay")], [], "warn", '"pay": can move money.'],
  [[tool("delete_note")], [], "warn", '"delete_note": can delete data.'],
  [[tool("notify"), tool("exec")], ["exec"], "info", '"notify": can send messages or data.'],
])("the finding on %j, ignoring %j, is of level %s", (tools, ignored, level, message) => {
  const list = { tools, complete: true, protocolVersion: null, serverName: null };
  const [finding] = findingsOf(capabilityRules, list, (_id, name) => ignored.includes(name));
  expect(finding).toMatchObject({ id: "consequential_tools", level, message });
});

test("an endpoint's capabilities are unknown until read, outlast an outage, and follow a whole list", () => {
  const part = { list: { tools: [tool("pay")], pages: 1, complete: false } };
  const rounds = play([answering(401), live([tool("exec")]), answering(503), live([], part), live([])]);
  expect(rounds.map(({ verdict }) => verdict.capabilities)).toEqual([
    undefined,
    ["runs_code"],
    ["runs_code"],
    ["runs_code", "pays"],
    [],
  ]);
});

test("a record without capabilities gains them with no event", () => {
  const observation = live([tool("exec")]);
  const previous = { ...judgeRound({ observation }).verdict, capabilities: undefined };
  expect(judgeRound({ observation, previous })).toMatchObject({
    verdict: { capabilities: ["runs_code"] },
    events: [],
  });
});

test("an event has the capabilities of what is new, and names each", () => {
  const before = [tool("exec"), tool("note", "", taking({}))];
  const after = [tool("note", "", taking({ bcc: {} })), tool("delete_account", "", taking({ password: {} }))];
  const [{ changes }] = play([live(before), live(after)])[1].events;
  expect(allCapabilities(changes)).toEqual(["deletes", "sends", "takes_credentials"]);
  expect(changes[0].sentence).toBe(
    "New tool `delete_account`, which can delete data; the parameter `password` can take credentials",
  );
});
