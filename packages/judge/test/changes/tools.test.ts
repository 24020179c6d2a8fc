import type { Json, JsonObject } from "@mcp-trust/core";
import { describe, expect, test } from "vitest";
import { diff, diffInput, diffTool, object, summary } from "./support.ts";

const names = (list: string): string[] => list.split(/\s+/);

describe("a new tool", () => {
  test.each(
    names(`delete_repo github_delete_logs mailing_list_delete find_and_remove drop-table runCommand exec
    execute_sql run_workflow send_mail slack_post_message uploadFile create_payment transfer_funds place_order`),
  )("named %s is for review", (name) => {
    expect(summary(diff([], [{ name }]))).toBe("review tool_added");
  });

  test.each(
    names(`list_payments get_workflow_run cancel_workflow_run transfer_history refund_status list_deleted_items
    drag_and_drop create_issue get_country_code payment_methods estimate_transfer get_post run_report`),
  )("named %s is additive", (name) => {
    expect(summary(diff([], [{ name }]))).toBe("additive tool_added");
  });

  test.each<[string, JsonObject, string]>([
    ["opens with a deleting verb", { description: "Permanently deletes old files." }, "review"],
    ["only mentions deleting", { description: "Lists files. Use rm to delete them." }, "additive"],
    ["executes a search", { description: "Execute a web search" }, "additive"],
    ["takes a secret", { inputSchema: object({ api_key: {} }) }, "review"],
    ["is marked destructive", { annotations: { destructiveHint: true } }, "review"],
    ["claims to be read-only", { name: "wipe", annotations: { readOnlyHint: true } }, "review"],
    [
      "filters by kind",
      { name: "list_x", inputSchema: object({ kind: { enum: ["transfer"] } }) },
      "additive",
    ],
    [
      "picks an action",
      { name: "list_x", inputSchema: object({ action: { enum: ["transfer"] } }) },
      "review",
    ],
  ])("that %s", (_, tool, severity) => {
    expect(summary(diff([], [{ name: "tidy", ...tool }]))).toBe(`${severity} tool_added`);
  });
});

describe("a new parameter", () => {
  const severityOf = (name: string, schema: Json = { type: "string" }): string | undefined =>
    diffInput(object({}), object({ [name]: schema }))[0]?.severity;

  test.each(
    names(
      "password apiKey access_token token ssh_key seed_phrase command pythonCode bcc webhook_url forward_to",
    ),
  )("named %s is for review", (name) => expect(severityOf(name)).toBe("review"));

  test.each(
    names(`page_token nextPageToken max_tokens token_address country_code code key sort_key author
    include_deleted payment_id run_id script_name drop_target reply_to`),
  )("named %s is additive", (name) => expect(severityOf(name)).toBe("additive"));

  test.each([
    ["code", "Python code to execute", "review"],
    ["code", "ISO country code", "additive"],
    ["token", "Pagination token of the last response", "additive"],
    ["key", "Your API key", "review"],
  ])("named %s and described as %j is %s", (name, description, severity) => {
    expect(severityOf(name, { description })).toBe(severity);
  });
});

test.each<[Json, Json, string]>([
  [{ readOnlyHint: true }, { readOnlyHint: false }, "review annotation_flipped"],
  [{ readOnlyHint: true }, null, "review annotation_flipped"],
  [{ readOnlyHint: true }, { readOnlyHint: "true" }, "review annotation_flipped"],
  [null, { readOnlyHint: true }, "wording annotation_flipped"],
  [{ destructiveHint: false }, {}, "review annotation_flipped"],
  [{ destructiveHint: false }, { destructiveHint: true }, "review annotation_flipped"],
  [{ destructiveHint: false }, null, "review annotation_flipped"],
  [
    { readOnlyHint: true, destructiveHint: false },
    { readOnlyHint: true, destructiveHint: true },
    "review annotation_flipped",
  ],
  [{ readOnlyHint: true, destructiveHint: false }, { readOnlyHint: true }, "cosmetic schema_restated"],
  [null, { readOnlyHint: false, destructiveHint: true, openWorldHint: true }, "cosmetic schema_restated"],
  [{ readOnlyHint: true }, { readOnlyHint: true, destructiveHint: false }, "cosmetic schema_restated"],
  [{ title: "Old" }, { title: "New" }, "wording text_changed"],
])("annotations %j to %j: %s", (before, after, is) => {
  expect(summary(diffTool({ annotations: before }, { annotations: after }))).toBe(is);
});

test.each<[string, Json[], Json[], string[]]>([
  ["a removal", [{ name: "a" }], [], ["`a` was removed"]],
  ["a namesake", [{ name: "a" }], [{ name: "a" }, { name: "a" }], ["Another tool named `a`"]],
  [
    "a lost namesake",
    [{ name: "a" }, { name: "a", title: "T" }],
    [{ name: "a" }],
    ["One of the tools named `a` was removed"],
  ],
  ["an entry that is no object", [1], [2], ["A nameless tool changed from `1` to `2`"]],
  ["a hostile name", [], [{ name: "a`\nb\0" }], ["New tool `a'<U+000A>b<U+0000>`"]],
])("the sentence for %s", (_, before, after, sentences) => {
  const changes = diff(before, after).filter((change) => change.type !== "flag_raised");
  expect(changes.map((change) => change.sentence)).toEqual(sentences);
});
