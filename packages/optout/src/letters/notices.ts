import { DAY, HOUR } from "@mcp-trust/core";
import { believedTime, type Queries } from "@mcp-trust/store";
import {
  closedWithSender,
  forgetFruitless,
  forgetOldMail,
  mailsSince,
  type OptOutRequest,
  queueMail,
  unknownToAdmin,
  updateRequests,
} from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { NOTICES_PER_SENDER_PER_DAY, REPLIES_PER_DAY } from "../limits.ts";
import { adminLetter, notice } from "./wording.ts";

/** So that a link in an old mail still says what became of its request. */
const CLOSED_REQUEST_MS = 30 * DAY;

export async function queueNotice(tx: Queries, request: OptOutRequest, now: Date): Promise<void> {
  const { sender } = request;
  const dayAgo = later(now, -DAY);
  if (sender === null || (await mailsSince(tx, ["notice"], dayAgo)) >= REPLIES_PER_DAY) return;
  if ((await mailsSince(tx, ["notice"], dayAgo, sender)) >= NOTICES_PER_SENDER_PER_DAY) return;
  await queueMail(tx, { kind: "notice", recipient: sender, ...notice(request) }, now);
}

/** One digest and one alert an hour at most, however many requests come. */
async function tellAdmin(tx: Queries, admin: string, now: Date): Promise<void> {
  const untold = await unknownToAdmin(tx);
  for (const kind of ["alert", "digest"] as const) {
    const isAlert = kind === "alert";
    const requests = untold.filter(({ reach }) => (reach === "over_cap") === isAlert);
    if (requests.length === 0 || (await mailsSince(tx, [kind], later(now, -HOUR))) > 0) continue;
    await queueMail(tx, { kind, recipient: admin, ...adminLetter(requests, isAlert) }, now);
    await updateRequests(tx, requests, { isAdminTold: true });
  }
}

/** Queues what senders and the administrator should hear, and forgets what is no longer needed. */
export function queueNotices(context: OptOutContext): Promise<void> {
  return context.db.write(async (tx) => {
    const now = context.now();
    const closed = await closedWithSender(tx);
    const isNews = ({ status }: OptOutRequest): boolean => status !== "withdrawn" && status !== "expired";
    for (const request of closed.filter(isNews)) await queueNotice(tx, request, now);
    await updateRequests(tx, closed, { sender: null });
    if (context.mail.admin) await tellAdmin(tx, context.mail.admin, now);
    const believed = await believedTime(tx, now);
    await forgetOldMail(tx, believed);
    await forgetFruitless(tx, later(believed, -CLOSED_REQUEST_MS));
  });
}
