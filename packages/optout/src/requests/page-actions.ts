import { DAY, normaliseUrl, storable, UserError } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import {
  addRequest,
  dropRequests,
  formRequestsSince,
  hasReport,
  isOpen,
  knownById,
  knownOnHost,
  newSecret,
  type OptOutRequest,
  openRequests,
  requestsOnPage,
  updateRequests,
} from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { FORM_PATIENCE_MS, FORMS_PER_DAY, LOOK_GAP_MS, NOTE_LENGTH } from "../limits.ts";
import { proofOriginOf } from "../proof/reach.ts";
import { findMentions } from "../reading/mentions.ts";
import { asUrl, namedHosts } from "../reading/targets.ts";

export type PageContext = Pick<OptOutContext, "db" | "publicUrl" | "now">;

export class TooManyRequests extends UserError {}

/** Starts a request that only proof can carry out, and gives the key of its page. */
export async function startByForm(
  context: PageContext,
  typed: string,
  direction: "out" | "in",
): Promise<string> {
  const mentions = findMentions(typed).slice(0, 2);
  const [target, another] = await namedHosts(context.db, context.publicUrl, mentions);
  if (!target) throw new UserError("Give the endpoint's URL or its host name, such as mcp.example.com.");
  if (another) throw new UserError("That names more than one host. Give one host at a time.");

  // A URL that has been erased is known only by its id, which is a hash.
  const { normalised } = normaliseUrl(asUrl(mentions[0]?.text ?? target.host));
  const hasPath = URL.canParse(normalised) && new URL(normalised).pathname !== "/";
  const written = hasPath ? [{ id: endpointIdOf(normalised), url: "" }] : [];
  const urls = target.named.length > 0 ? target.named.map(({ id, url }) => ({ id, url })) : written;
  return open(context, { direction, host: target.host, origin: proofOriginOf(target), urls });
}

/** Starts a request to put a note on a report, or to lift its host's back-off, and gives the key of its page. */
export async function startForReport(
  context: PageContext,
  endpointId: string,
  direction: "note" | "retry",
  typed: string,
): Promise<string> {
  const { db } = context;
  const [endpoint] = (await hasReport(db, endpointId)) ? await knownById(db, endpointId) : [];
  if (!endpoint?.host) throw new UserError("This report has no host whose control could be proven.");
  const note = direction === "note" ? storable(typed).replace(/\s+/g, " ").trim() : null;
  if (note && note.length > NOTE_LENGTH)
    throw new UserError(`A note can have ${NOTE_LENGTH} characters, and this one has ${note.length}.`);
  const { id, url, host } = endpoint;
  const origin = proofOriginOf({ listed: await knownOnHost(db, host), origin: `https://${host}` });
  return open(context, { direction, host, origin, urls: [{ id, url }], note });
}

type Asked = Pick<OptOutRequest, "direction" | "host" | "origin" | "urls"> & { note?: string | null };

function open(context: PageContext, asked: Asked): Promise<string> {
  return context.db.write(async (tx) => {
    const now = context.now();
    if ((await formRequestsSince(tx, later(now, -DAY))) >= FORMS_PER_DAY) {
      throw new TooManyRequests(
        `This form takes ${FORMS_PER_DAY} requests a day. Write to us, or try tomorrow.`,
      );
    }
    const times = {
      receivedAt: now,
      dueAt: later(now, FORM_PATIENCE_MS),
      lookAt: later(now, LOOK_GAP_MS.shortest),
    };
    const fields = { ...asked, pageKey: newSecret(), ...times };
    return (await addRequest(tx, { status: "waiting", reach: "form", ...fields })).pageKey;
  });
}

/** Withdraws one request of a page, or brings its next look forward. */
export function actOnRequest(
  context: PageContext,
  pageKey: string,
  id: string,
  action: "withdraw" | "look",
): Promise<void> {
  return context.db.write(async (tx) => {
    const request = (await requestsOnPage(tx, pageKey)).find((one) => one.id === id);
    if (!request || !isOpen(request)) return;
    if (action === "withdraw") return dropRequests(tx, request.host, [request], "withdrawn");
    const allowed = (await openRequests(tx, request.host)).map(
      ({ lookedAt }) => (lookedAt?.getTime() ?? 0) + LOOK_GAP_MS.shortest,
    );
    const lookAt = new Date(Math.max(context.now().getTime(), ...allowed));
    await updateRequests(tx, [request], { lookAt, isLookAsked: true });
  });
}
