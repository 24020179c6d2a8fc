import { clip, type OAuthObservation, type PaymentTerms, visible } from "@mcp-trust/core";
import type { HashedList } from "@mcp-trust/drift";
import { toolChanges, worstSeverity } from "../changes/index.ts";
import { countsAs, type State } from "../grading/state.ts";
import { followAvailability } from "./availability.ts";
import { differingNames, draft, type EventDraft, listFacts } from "./event.ts";
import { type AnnouncedGrade, followGrade, type RoundGrades } from "./grade.ts";
import { followPayment, type PaymentMemory } from "./payment.ts";

/** What the timeline last said about an endpoint, apart from its texts. */
export interface Milestones extends PaymentMemory {
  /** The state of the last successful round, so that an outage neither makes nor hides an event. */
  access: State | null;
  authorizationServers: string[] | null;
  grade: AnnouncedGrade | null;
  failedRounds?: number;
}

export interface RoundMilestones extends RoundGrades {
  state: State;
  oauth: OAuthObservation | null;
  payment?: PaymentTerms;
  confirmingPayment?: PaymentTerms;
}

const ACCESS_WORDS: Partial<Record<State, string>> = {
  live: "It now answers without sign-in or payment",
  auth_required: "It now asks for sign-in",
  payment_required: "It now asks for payment",
};

function quoted(texts: readonly string[]): string {
  return texts.map((text) => `\`${visible(clip(text, 120)).replaceAll("`", "'")}\``).join(", ");
}

function accessEvent(from: State | null, to: State | null): EventDraft | null {
  if (from === null || to === null || from === to) return null;
  return draft("gating", to === "live" ? "additive" : "breaking", ACCESS_WORDS[to] ?? "", { from, to });
}

function issuerEvent(from: string[] | null, to: string[] | null): EventDraft | null {
  const bare = (servers: string[]): string[] => servers.map((server) => server.replace(/\/$/, "")).sort();
  if (from === null || to === null || bare(from).join(" ") === bare(to).join(" ")) return null;
  const severity = bare(to).every((server) => bare(from).includes(server)) ? "breaking" : "review";
  const sentence = `Sign-in now goes to ${quoted(to)} instead of ${quoted(from)}`;
  return draft("authorization_server", severity, sentence, { from, to });
}

export function followMilestones(
  known: Milestones | null,
  { state, oauth, payment, confirmingPayment, ...grades }: RoundMilestones,
): { milestones: Milestones; events: EventDraft[] } {
  const was: Milestones = known ?? { access: null, authorizationServers: null, grade: null };
  const grade = followGrade(was.grade, grades);
  const { event: paymentEvent, ...terms } = followPayment(was, payment, confirmingPayment);
  const availability = followAvailability(was.failedRounds, state);
  const milestones = {
    access: countsAs(state) === "success" ? state : was.access,
    authorizationServers: oauth?.authorizationServers ?? was.authorizationServers,
    ...terms,
    grade: grade.announced,
    failedRounds: availability.failedRounds,
  };
  const events = [
    availability.event,
    accessEvent(was.access, milestones.access),
    issuerEvent(was.authorizationServers, milestones.authorizationServers),
    paymentEvent,
    grade.event ?? null,
  ];
  return { milestones, events: events.filter((event) => event !== null) };
}

export function listingStatusEvent(name: string, from: string, to: string): EventDraft {
  const severity = to === "deleted" ? "breaking" : to === "active" ? "additive" : "wording";
  const sentence = `The listing ${quoted([name])} ${to === "active" ? "is active again" : `was ${to}`}`;
  return draft("listing_status", severity, sentence, { name, from, to });
}

export interface Place {
  id: string;
  url: string;
  host: string;
  /** Its last complete list, if one was ever read. */
  list: HashedList | null;
}

export function movedEvent(name: string, from: Place, to: Place): EventDraft {
  const [before, after] = [from.list, to.list];
  const changes = before && after ? toolChanges(before, after) : [];
  const lists = before && after ? listFacts(before, after, differingNames(before, after)) : {};
  const severities = changes.map((change) => change.severity);
  return {
    kind: "url",
    severity: worstSeverity([from.host === to.host ? "breaking" : "review", ...severities]),
    sentence: `${quoted([name])} now points to ${quoted([to.url])} instead of ${quoted([from.url])}`,
    facts: { name, oldUrl: from.url, oldEndpointId: from.id, compared: Boolean(before && after), ...lists },
    changes,
  };
}
