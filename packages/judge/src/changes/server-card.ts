import { addressOf, remotesOf } from "@mcp-trust/card";
import { asString, type JsonObject, normaliseUrl } from "@mcp-trust/core";
import { identityOf, pairUp, valueDifferences } from "@mcp-trust/drift";
import { type Change, changeAt } from "./change.ts";
import { quote } from "./phrases.ts";
import { worstFirst } from "./severity.ts";
import { withNewDestination } from "./text/new-destinations.ts";
import { newFlags } from "./text/new-flags.ts";
import { fromTo, valueChange } from "./value.ts";

const SUBJECT = "the Server Card";

interface Remote {
  pointer: string;
  value: JsonObject;
  host: string;
}

function remotesIn(card: JsonObject): Remote[] {
  return remotesOf(card).map((value, at) => ({
    pointer: `/remotes/${at}`,
    value,
    host: normaliseUrl(addressOf(value) ?? asString(value.url) ?? "").host,
  }));
}

function remoteEdits(old: Remote, next: Remote): Change[] {
  if (old.host !== next.host) {
    const site = { pointer: `${next.pointer}/url`, before: old.value.url, after: next.value.url };
    const sentence = `${SUBJECT} now points to the host ${quote(next.host)} instead of ${quote(old.host)}`;
    return [changeAt(site, "endpoint_changed", "review", sentence)];
  }
  return valueDifferences(old.value, next.value, next.pointer).map((site) => {
    const subject = `the ${quote(site.keys.join("."))} of a remote in ${SUBJECT}`;
    if (site.keys[0] !== "url" && site.keys[0] !== "type") return valueChange(site, subject);
    return fromTo(site, "endpoint_changed", "breaking", subject);
  });
}

function remoteChanges(before: JsonObject, after: JsonObject): Change[] {
  const { pairs, removed, added } = pairUp(
    remotesIn(before),
    remotesIn(after),
    ({ value }) => identityOf(value),
    ({ value }) => identityOf(value.url ?? null),
    ({ host }) => host,
    () => "",
  );
  return [
    ...pairs.flatMap(([old, next]) => remoteEdits(old, next)),
    ...removed.map(({ pointer, value: { url = null } }) => {
      const site = { pointer, before: url };
      return changeAt(site, "endpoint_changed", "breaking", `${SUBJECT} no longer names ${quote(url)}`);
    }),
    ...added.map(({ pointer, value: { url = null } }) => {
      const site = { pointer, after: url };
      return changeAt(site, "endpoint_changed", "additive", `${SUBJECT} now names ${quote(url)} too`);
    }),
  ];
}

/** For two cards that differ. Null stands for one that is no JSON object. */
export function serverCardChanges(before: JsonObject | null, after: JsonObject | null): Change[] {
  const whole = { pointer: "" };
  if (!before || !after) {
    const sentence = `${SUBJECT} ${after ? "can be read again" : "is no longer a JSON object"}`;
    return [changeAt(whole, "other_change", after ? "additive" : "breaking", sentence)];
  }
  const differences = valueDifferences({ ...before, remotes: null }, { ...after, remotes: null }, "");
  const fields = differences.map((site) => {
    const field = site.keys.join(".");
    const subject = `the ${quote(field)} of ${SUBJECT}`;
    if (field === "version") return fromTo(site, "other_change", "wording", subject);
    return valueChange(site, subject, site.keys.at(-1));
  });
  const changes = [...newFlags(before, after, SUBJECT), ...remoteChanges(before, after), ...fields];
  if (changes.length > 0) return worstFirst(withNewDestination(changes, before, after, SUBJECT));
  return [
    changeAt(whole, "schema_restated", "cosmetic", `${SUBJECT} lists its remotes in another order or form`),
  ];
}
