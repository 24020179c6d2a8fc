import { DAY } from "@mcp-trust/core";
import type { Queries } from "@mcp-trust/store";
import {
  addRequest,
  mailsSince,
  markMailSeen,
  newSecret,
  type OptOutRequest,
  openRequestsFrom,
  queueMail,
} from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { type Stay, stayReply } from "../letters/stays.ts";
import { type Letter, QUESTION, receipt } from "../letters/wording.ts";
import {
  HOSTS_PER_MAIL,
  LOOK_GAP_MS,
  PROOF_PATIENCE_MS,
  REPLIES_PER_DAY,
  REPLIES_PER_SENDER_PER_DAY,
  SUSPEND_AFTER_MS,
  URLS_PER_HOST,
} from "../limits.ts";
import { proofOriginOf } from "../proof/reach.ts";
import { findMentions } from "../reading/mentions.ts";
import { type Message, readMessage } from "../reading/message.ts";
import { MOST_MENTIONS, type NamedHost, namedHosts } from "../reading/targets.ts";
import { splitByWish } from "../reading/wishes.ts";
import { isSpared, type LeavingHost, sparing, staysOf, tellAdminOfStays, unlessKept } from "./stays.ts";

export interface Intake {
  outcome: "unreadable" | "automatic" | "seen_before" | "names_nothing" | "stays" | "taken";
  requests: OptOutRequest[];
  /** What it asks to keep listed. */
  stays?: Stay[];
  /** It named more than one mail may. */
  wasCut?: boolean;
}

/** Listed hosts come first: a long list of others must not crowd them out. */
function withinLimits(hosts: NamedHost[]): NamedHost[] {
  const listedFirst = hosts.toSorted((a, b) => Math.sign(b.listed.length) - Math.sign(a.listed.length));
  return hosts.filter((host) => listedFirst.indexOf(host) < HOSTS_PER_MAIL);
}

async function record(
  tx: Queries,
  hosts: LeavingHost[],
  sender: string | null,
  receivedAt: Date,
): Promise<OptOutRequest[]> {
  const earlier = sender === null ? [] : await openRequestsFrom(tx, sender);
  const pageKey = earlier[0]?.pageKey ?? newSecret();
  const requests: OptOutRequest[] = [];
  for (const one of hosts) {
    const urls = one.named.slice(0, URLS_PER_HOST).map(({ id, url }) => ({ id, url }));
    const { reach } = one;
    // Asking again keeps the first token and the first deadline.
    const repeated = earlier.find(
      (request) =>
        request.host === one.host &&
        request.reach === reach &&
        (reach !== "urls" || urls.every(({ id }) => request.urls.some((url) => url.id === id))),
    );
    const waitMs = reach === "host" || reach === "urls" ? SUSPEND_AFTER_MS : PROOF_PATIENCE_MS;
    const times = { dueAt: later(receivedAt, waitMs), lookAt: later(receivedAt, LOOK_GAP_MS.shortest) };
    const fields = { host: one.host, origin: proofOriginOf(one), urls, reach, sender, pageKey, receivedAt };
    requests.push(
      repeated ?? (await addRequest(tx, { direction: "out", status: "waiting", ...fields, ...times })),
    );
  }
  return requests;
}

async function mayReply(tx: Queries, sender: string, message: Message, intake: Intake, now: Date) {
  const dayAgo = later(now, -DAY);
  if (intake.outcome === "names_nothing") {
    const answersOurReceipt = message.isReply && (await openRequestsFrom(tx, sender)).length > 0;
    if (answersOurReceipt || (await mailsSince(tx, ["question"], dayAgo, sender)) > 0) return false;
  }
  // Each kind has its own daily total, so that spam cannot use up the receipts.
  const kind = intake.outcome === "names_nothing" ? "question" : "receipt";
  return (
    (await mailsSince(tx, ["receipt", "question"], dayAgo, sender)) < REPLIES_PER_SENDER_PER_DAY &&
    (await mailsSince(tx, [kind], dayAgo)) < REPLIES_PER_DAY
  );
}

function replyTo(
  { outcome, requests, stays = [], wasCut = false }: Intake,
  publicUrl: string | null,
): Letter {
  if (outcome === "taken") return receipt(requests, stays, wasCut, publicUrl);
  return outcome === "stays" ? stayReply(stays, publicUrl) : QUESTION;
}

/** Turns one message into requests and a queued reply. All of it commits together, and only once. */
export async function takeMail(
  context: OptOutContext,
  raw: Uint8Array,
  receivedAt: Date = context.now(),
): Promise<Intake> {
  const { db, publicUrl } = context;
  const message = await readMessage(raw);
  if (!message) return { outcome: "unreadable", requests: [] };
  const isOurOwn = message.sender !== null && message.sender === context.mail.from?.toLowerCase();
  if (message.author === "echo" || isOurOwn) return { outcome: "automatic", requests: [] };

  const sender = message.author === "person" ? message.sender : null;
  const wishes = splitByWish(message.text);
  const mentions = findMentions(wishes.leaving);
  const hosts = await namedHosts(db, publicUrl, mentions);
  const hostsIn = (text: string): Promise<NamedHost[]> => namedHosts(db, publicUrl, findMentions(text));
  const staying = withinLimits(await hostsIn(wishes.staying));
  const told = staying.length > 0 ? await hostsIn(wishes.toldToLeave) : [];
  const leaving = withinLimits(hosts)
    .flatMap((host) => unlessKept(host, staying, told))
    .map((host) => sparing(host, staying));
  const wasCut =
    mentions.length > MOST_MENTIONS ||
    hosts.length > HOSTS_PER_MAIL ||
    leaving.some(({ named, reach }) => named.length > URLS_PER_HOST && reach === "urls");
  return db.write(async (tx): Promise<Intake> => {
    if (!(await markMailSeen(tx, message.digest))) return { outcome: "seen_before", requests: [] };
    const spared = staying.filter((host) => isSpared(host, leaving));
    const asksToStay = wishes.onlyStays || spared.length > 0;
    const stays = asksToStay ? await staysOf(tx, spared, sender) : [];
    const requests = await record(tx, leaving, sender, receivedAt);
    const outcome = requests.length > 0 ? "taken" : asksToStay ? "stays" : "names_nothing";
    const intake: Intake = { outcome, requests, stays, wasCut };
    if (outcome === "stays" || stays.length > 0) await tellAdminOfStays(context, tx, stays, sender);
    if (sender !== null && (await mayReply(tx, sender, message, intake, context.now()))) {
      const envelope = { recipient: sender, inReplyTo: message.messageId };
      const kind = outcome === "names_nothing" ? "question" : "receipt";
      await queueMail(tx, { kind, ...replyTo(intake, publicUrl), ...envelope }, context.now());
    }
    return intake;
  });
}
