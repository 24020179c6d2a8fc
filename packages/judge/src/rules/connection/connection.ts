import {
  differingPayees,
  fail,
  failIf,
  notApplicable,
  type Outcome,
  pass,
  paymentOf,
  plural,
  unknown,
} from "@mcp-trust/core";
import { adviceFor } from "../../grading/advice.ts";
import type { State } from "../../grading/state.ts";
import { type FindingRule, type Seen, someNames } from "../rule.ts";

function failWithAdvice({ reason, observation }: Seen): Outcome {
  return { ...fail(reason), fix: adviceFor(observation) ?? undefined };
}

/** `sound` are the states that prove the fault to be absent. */
function failsInState(failing: State, ...sound: State[]) {
  return (seen: Seen): Outcome => {
    if (seen.state === failing) return failWithAdvice(seen);
    return sound.includes(seen.state) ? pass() : unknown(seen.reason);
  };
}

function signOfSampling({ observation: { handshake, oddities, obstacle } }: Seen): string | null {
  if (handshake?.capabilities.includes("sampling"))
    return "It declares a sampling capability, which only clients have.";
  if (oddities.some(({ id, detail }) => id === "server_request" && detail.includes("sampling/"))) {
    return "It sent us a sampling request unasked.";
  }
  const demands = obstacle?.type === "answer" && obstacle.error?.requires?.includes("sampling");
  return demands ? "It refuses clients that do not offer sampling." : null;
}

export const connectionRules: FindingRule<Seen>[] = [
  {
    id: "handshake_failed",
    level: "error",
    title: "The handshake or the tool list fails",
    why: "It speaks JSON-RPC, but a client cannot get as far as a list of tools.",
    fix: "Answer server/discover or initialize, then tools/list. The message names the request that failed.",
    source: "MCP 2026-07-28, server/discover; MCP 2025-11-25, basic/lifecycle (MUST)",
    owasp: [],
    judge: failsInState("broken", "live"),
  },
  {
    id: "not_an_mcp_server",
    level: "error",
    title: "Something else answers at this URL",
    why: "No era of MCP got a JSON-RPC answer. Often the URL is that of a page about the server.",
    fix: "Give the URL of the endpoint itself, which often ends in /mcp or /sse.",
    source: "MCP 2026-07-28, basic/transports/streamable-http (MUST)",
    owasp: [],
    judge: failsInState("not_mcp", "live", "broken"),
  },
  {
    id: "tls_failed",
    level: "warn",
    title: "The certificate is not valid",
    why: "A client cannot tell this server from an impostor. We send nothing over such a connection.",
    fix: "Serve a trusted certificate for this name, with its whole chain.",
    source: "RFC 9110, 4.3.4",
    owasp: ["MCP07", "MCP01"],
    judge(seen) {
      const { url, tls } = seen.observation;
      if (seen.state === "tls_invalid") return failWithAdvice(seen);
      if (url.startsWith("http:")) return notApplicable("The URL is plain http.");
      return tls ? pass() : unknown(seen.reason);
    },
  },
  {
    id: "no_tls",
    level: "warn",
    title: "Plain http",
    why: "Anyone on the path can read tokens and rewrite tool definitions. `check` excuses a loopback URL.",
    fix: "Serve the endpoint over https, and give out that URL.",
    source: "RFC 9110, 4.2.2",
    owasp: ["MCP07", "MCP01"],
    judge: ({ observation, excusePlainHttp }) =>
      excusePlainHttp
        ? notApplicable("The URL is loopback.")
        : failIf(observation.url.startsWith("http:") && "The URL is plain http."),
  },
  {
    id: "tool_definitions_unstable",
    level: "warn",
    title: "Definitions differ from one request to the next",
    why: "What a person approved may not be what the model is given.",
    fix: "Serve the same definitions from every replica, with no live count or time in them.",
    source: "MCP 2026-07-28, server/tools, Capabilities",
    owasp: ["MCP03"],
    judge: ({ unstableTools, unstableFields = [], alternating = [], observation: { list } }) =>
      failIf(
        [
          ...unstableTools.map((tool) => ({ tool, text: "differed between two lists read moments apart" })),
          unstableFields.length > 0 &&
            `The metadata at ${someNames(unstableFields)} differed between two lists read moments apart.`,
          alternating.length > 0 &&
            `From round to round it alternates between two versions of its ${alternating.join(" and ")}.`,
        ],
        list?.complete ? pass() : unknown("No whole tool list was read."),
      ),
  },
  {
    id: "payee_unstable",
    level: "info",
    title: "The payee differs from one request to the next",
    why: "Some payment services make a deposit address for each request. Such a payee cannot be pinned, so a swap would go unseen.",
    fix: "Name one `payTo` for each network, if your payment service allows it.",
    source: "Two x402 challenges, asked for moments apart",
    owasp: [],
    judge({ observation }) {
      const [first, second] = [paymentOf(observation), observation.confirmingPayment];
      if (!first) return notApplicable("It gave no payment challenge.");
      const payees = second ? differingPayees(first, second).map(String) : [];
      return failIf(payees.length > 0 && `Two requests were told to pay ${someNames(payees)}.`);
    },
  },
  {
    id: "tool_list_incomplete",
    level: "info",
    title: "The tool list was cut short",
    why: "The tools that were not read were not checked, and a partial list is never compared.",
    fix: "Answer each cursor with the next page, and leave nextCursor out of the last one.",
    source: "MCP 2026-07-28, server/utilities/pagination",
    owasp: ["MCP03"],
    judge({ observation: { list } }) {
      if (list === null) return unknown("No tool list was read.");
      if (list.complete) return pass();
      return fail(
        `The list was cut short after ${plural(list.tools.length, "tool")}, so it was not compared.`,
      );
    },
  },
  {
    id: "tools_readable_without_auth",
    level: "info",
    title: "The tool list is public",
    why: "Anyone can learn what the server offers. That is often meant, and it is what lets us check it.",
    fix: "None, if that is meant. Check that calls which need sign-in ask for it.",
    source: "MCP 2026-07-28, basic/authorization (OPTIONAL)",
    owasp: ["MCP07"],
    judge({ state, reason, observation: { list, signedIn } }) {
      if (signedIn) return notApplicable("We sent a credential.");
      if (list?.tools.length)
        return fail("The tool list is public. We call no tool, so calls may still need sign-in.");
      if (state === "live") return notApplicable(reason);
      return state === "auth_required" ? pass() : unknown(reason);
    },
  },
  {
    id: "uses_sampling",
    level: "info",
    title: "Signs that it uses sampling",
    why: "Sampling lets a server prompt the user's model. It shows only during calls, so no sign of it proves nothing.",
    fix: "Call a model of your own: sampling is deprecated.",
    source: "MCP 2026-07-28, basic/patterns/mrtr",
    owasp: ["MCP10", "MCP06"],
    judge: (seen) => failIf(signOfSampling(seen), unknown("Sampling shows only during calls.")),
  },
];
