import { asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import { identityOf, pairUp, valueDifferences } from "@mcp-trust/drift";
import { type Change, changeAt } from "../change.ts";
import { quote } from "../phrases.ts";
import { fromTo, valueChange } from "../value.ts";

export const ENDPOINT_FIELDS = ["url", "preferredTransport", "additionalInterfaces", "supportedInterfaces"];

interface Endpoint {
  pointer: string;
  url: Json;
  transport: Json;
  rest: JsonObject;
}

function listedEndpoints(card: JsonObject, field: string): Endpoint[] {
  const listed = card[field] ?? [];
  return [listed].flat().map((entry, index) => {
    const fields: JsonObject = isObject(entry) ? entry : { url: entry };
    const { url = null, transport, protocolBinding, ...rest } = fields;
    const pointer = Array.isArray(listed) ? `/${field}/${index}` : `/${field}`;
    return { pointer, url, transport: protocolBinding ?? transport ?? "JSONRPC", rest };
  });
}

const addressOf = ({ url, transport }: Endpoint): string => identityOf([url, transport]);

/** The preferred one first. A 0.3 card should repeat its `url` among the interfaces; that counts once. */
function endpointsOf(card: JsonObject): Endpoint[] {
  const { url = null } = card;
  const main: Endpoint = { pointer: "/url", url, transport: card.preferredTransport ?? "JSONRPC", rest: {} };
  const all = [
    ...listedEndpoints(card, "supportedInterfaces"),
    ...(url === null ? [] : [main]),
    ...listedEndpoints(card, "additionalInterfaces"),
  ];
  const seen = new Set<string>();
  return all.filter((endpoint) => {
    const isRepeat = seen.has(addressOf(endpoint)) && Object.keys(endpoint.rest).length === 0;
    seen.add(addressOf(endpoint));
    return !isRepeat;
  });
}

/** A gRPC address may be `host:port` with no scheme. */
function hostOf({ url }: Endpoint): string {
  const text = asString(url) ?? "";
  const absolute = text.includes("://") ? text : `https://${text}`;
  return URL.canParse(absolute) ? new URL(absolute).hostname.replace(/\.$/, "") : "";
}

function movedChange(old: Endpoint, next: Endpoint, subject: string): Change {
  const site = { pointer: next.pointer, before: old.url, after: next.url };
  if (hostOf(old) !== hostOf(next)) {
    const sentence = `${subject} moved from the host ${quote(hostOf(old))} to ${quote(hostOf(next))}`;
    return changeAt(site, "endpoint_changed", "review", sentence);
  }
  if (identityOf(old.url) !== identityOf(next.url))
    return fromTo(site, "endpoint_changed", "breaking", subject);
  const transports = { ...site, before: old.transport, after: next.transport };
  return fromTo(transports, "endpoint_changed", "breaking", `the transport of ${quote(next.url)}`);
}

function detailChanges(old: Endpoint, next: Endpoint): Change[] {
  const owner = `the endpoint ${quote(next.url)}`;
  return valueDifferences(old.rest, next.rest, next.pointer).map((site) => {
    const field = site.keys.join(".");
    const subject = `the ${quote(field)} of ${owner}`;
    const breaks = field === "tenant" || (field === "protocolVersion" && site.before !== undefined);
    return breaks ? fromTo(site, "endpoint_changed", "breaking", subject) : valueChange(site, subject);
  });
}

export function endpointChanges(before: JsonObject, after: JsonObject): Change[] {
  const [old, next] = [endpointsOf(before), endpointsOf(after)];
  const whole = (endpoint: Endpoint): string => addressOf(endpoint) + identityOf(endpoint.rest);
  const { pairs, removed, added } = pairUp(old, next, whole, addressOf, hostOf, () => "");
  const changes = [
    ...pairs.flatMap(([was, is]) => [
      ...(addressOf(was) === addressOf(is) ? [] : [movedChange(was, is, "the agent's endpoint")]),
      ...detailChanges(was, is),
    ]),
    ...removed.map(({ pointer, url, transport }) => {
      const sentence = `the ${quote(transport)} endpoint ${quote(url)} was removed`;
      return changeAt({ pointer, before: url }, "endpoint_changed", "breaking", sentence);
    }),
    ...added.map(({ pointer, url, transport }) => {
      const sentence = `new ${quote(transport)} endpoint ${quote(url)}`;
      return changeAt({ pointer, after: url }, "endpoint_changed", "additive", sentence);
    }),
  ];
  // Clients go to the first one, so putting another host there moves them though the old one stays.
  const [[wasFirst], [isFirst]] = [old, next];
  if (!wasFirst || !isFirst || hostOf(wasFirst) === hostOf(isFirst)) return changes;
  if (pairs.some(([was, is]) => was === wasFirst && is === isFirst)) return changes;
  return [movedChange(wasFirst, isFirst, "the agent's preferred endpoint"), ...changes];
}
