import { deadline, pause, SECOND } from "@mcp-trust/core";
import { type EgressOptions, parseRetryAfter, Visit } from "@mcp-trust/egress";
import { Refused } from "./channel.ts";

export interface Receiver {
  url: URL;
  egress: EgressOptions;
  timeoutMs: number;
}

interface Post {
  body: string;
  headers?: Record<string, string>;
}

/** Slack takes about one message a second, so a burst has to wait. A longer wait is left to the next try. */
const LONGEST_WAIT_MS = 5 * SECOND;

async function postOnce({ url, egress, timeoutMs }: Receiver, { body, headers }: Post, stop: AbortSignal) {
  const visit = new Visit({ ...egress, trustedOrigin: url.origin, allowsWebhookHosts: true });
  const { signal, clear } = deadline(timeoutMs, stop);
  try {
    const sent = { "content-type": "application/json", ...headers };
    const response = await visit.request(url, { method: "POST", headers: sent, body, signal });
    await response.close();
    return { status: response.status, waitMs: parseRetryAfter(response.header("retry-after")) ?? SECOND };
  } finally {
    clear();
    visit.close();
  }
}

/** Its errors never quote the URL or the answer: the path of a webhook is its password. */
export async function postJson(receiver: Receiver, post: Post, signal: AbortSignal): Promise<void> {
  let answer = await postOnce(receiver, post, signal);
  if (answer.status === 429 && answer.waitMs <= LONGEST_WAIT_MS) {
    await pause(answer.waitMs, signal);
    answer = await postOnce(receiver, post, signal);
  }
  if (answer.status === 429) throw new Error("it asks us to slow down (HTTP 429)");
  if (answer.status < 200 || answer.status > 299) throw new Refused(`it answers HTTP ${answer.status}`);
}
