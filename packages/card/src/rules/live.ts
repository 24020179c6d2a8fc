import {
  clip,
  fail,
  type Handshake,
  isLoopback,
  type JsonObject,
  notApplicable,
  type Outcome,
  pass,
  unknown,
} from "@mcp-trust/core";
import { remotesFor, versionsOf } from "../remotes.ts";
import type { CardSeen, Live } from "../seen.ts";
import { withoutSecrets } from "../validation/secrets.ts";
import { NAME_PATTERN, someOf } from "../validation/validate.ts";
import { ofCard } from "./document.ts";
import { type CardRule, holds, quoted, spec } from "./rule.ts";

export interface LiveFacts {
  seen: CardSeen;
  live: Live | { skipped: string };
}

type Judge = CardRule<LiveFacts>["judge"];

const CONSISTENCY = spec.discovery("Consistency with Runtime Behavior");
const FIRST_MODERN_VERSION = "2026-07-28";

function ofLive(judge: (card: JsonObject, live: Live) => Outcome): Judge {
  return ofCard((card, { live }: LiveFacts) =>
    "skipped" in live ? unknown(live.skipped) : judge(card, live),
  );
}

function ofHandshake(judge: (card: JsonObject, handshake: Handshake, live: Live) => Outcome): Judge {
  return ofLive((card, live) =>
    live.handshake ? judge(card, live.handshake, live) : unknown("the endpoint does not speak MCP"),
  );
}

/** The versions that a card claims and `server/discover` leaves out. */
function unlistedVersions(card: JsonObject | null, endpoint: string, handshake: Handshake): string[] {
  return versionsOf(remotesFor(card, endpoint)).filter((one) => !handshake.supportedVersions?.includes(one));
}

/** The official SDK lists only modern versions, though it answers `initialize` too. */
export function needsInitialize(card: JsonObject | null, endpoint: string, handshake: Handshake): boolean {
  const isOld = (version: string): boolean => version < FIRST_MODERN_VERSION;
  const unlisted = unlistedVersions(card, endpoint, handshake);
  return handshake.supportedVersions?.some(isOld) === false && unlisted.length > 0 && unlisted.every(isOld);
}

function sameVersions(card: JsonObject, handshake: Handshake, { endpoint, alsoInitializes }: Live): Outcome {
  const claimed = versionsOf(remotesFor(card, endpoint));
  const { protocolVersion: agreed, supportedVersions } = handshake;
  if (claimed.length === 0) return notApplicable("the card lists no protocol versions");
  if (!supportedVersions) {
    if (agreed === null) return unknown("the server named no version");
    const isListed = claimed.includes(agreed);
    return holds(
      isListed,
      `initialize agreed on ${quoted(agreed)}, which the card ${isListed ? "lists" : "omits"}`,
    );
  }
  const unlisted = unlistedVersions(card, endpoint, handshake);
  if (unlisted.length === 0) return pass("server/discover lists each of them");
  if (needsInitialize(card, endpoint, handshake) && alsoInitializes !== false) {
    return alsoInitializes
      ? pass("server/discover lists the modern ones, and initialize works")
      : unknown("only initialize could confirm the older ones");
  }
  return fail(`the server does not offer ${someOf(unlisted.map(quoted))}`);
}

function sameText(field: "name" | "version" | "title" | "description"): CardRule<LiveFacts> {
  return {
    id: `consistency.${field}`,
    level: "warn",
    title: `The ${field} is the live server's`,
    fix: `Take the card's ${field} and serverInfo.${field} from one source.`,
    spec: CONSISTENCY,
    judge: ofHandshake((card, { serverInfo }) => {
      const [claimed, told] = [card[field], withoutSecrets(serverInfo?.[field] ?? null).value];
      if (typeof claimed !== "string") return notApplicable(`the card has no ${field}`);
      if (typeof told !== "string") return notApplicable(`serverInfo has no ${field}`);
      if (field === "name" && !NAME_PATTERN.test(told))
        return notApplicable("serverInfo.name is not NAMESPACE/NAME");
      // What a server says of itself is kept up to this length.
      if (clip(claimed, 200) === told) return pass(quoted(claimed));
      // The card's secret may stand unmarked in the server's text.
      const isMasked = claimed.includes("REDACT");
      return isMasked
        ? unknown(`the card's ${field} holds a secret`)
        : fail(`the card says ${quoted(claimed)}, the server ${quoted(told)}`);
    }),
  };
}

export const liveRules: CardRule<LiveFacts>[] = [
  {
    id: "transport.origin-403",
    level: "warn",
    title: "A foreign Origin gets 403",
    fix: "Answer 403 to a request whose Origin is not on your list.",
    spec: spec.transport,
    judge({ live }) {
      if ("skipped" in live) return unknown(live.skipped);
      const { foreignOrigin: tried, endpoint } = live;
      const outcome =
        typeof tried === "number" ? holds(tried === 403, `it gets HTTP ${tried}`) : unknown(tried.skipped);
      // The threat that the specification names is to a local server.
      return isLoopback(endpoint) ? { ...outcome, level: "error" } : outcome;
    },
  },
  {
    id: "transport.rebinding",
    level: "warn",
    title: "A local server refuses a foreign Host",
    fix: "Answer 403 unless Host is localhost or a loopback address.",
    spec: spec.transport,
    judge({ live }) {
      const tried = "skipped" in live ? live : live.foreignHost;
      if (typeof tried !== "number") return unknown(tried.skipped);
      // 421 is how the Python SDK refuses.
      return holds(tried === 403 || tried === 421, `it gets HTTP ${tried}`);
    },
  },
  {
    id: "consistency.transport",
    level: "warn",
    title: "The endpoint speaks the declared transport",
    fix: "Give the remote the URL and the type that the server really has.",
    spec: CONSISTENCY,
    judge: ofLive((card, live) => {
      const declared = remotesFor(card, live.endpoint).map(({ type }) => type);
      if (declared.length === 0) return notApplicable("the card declares no remote");
      if (!live.handshake) return fail("the endpoint does not speak MCP");
      const spoken = live.handshake.dialect === "sse" ? "sse" : "streamable-http";
      return declared.includes(spoken)
        ? pass(spoken)
        : fail(`it speaks ${spoken}, not ${quoted(declared[0])}`);
    }),
  },
  {
    id: "consistency.protocol-version",
    level: "warn",
    title: "The protocol versions are the live server's",
    fix: "List in supportedProtocolVersions what the server really speaks.",
    spec: CONSISTENCY,
    judge: ofHandshake(sameVersions),
  },
  ...(["name", "version", "title", "description"] as const).map(sameText),
];
