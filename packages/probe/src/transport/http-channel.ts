import { type JsonObject, pause } from "@mcp-trust/core";
import { type ByteBudget, EgressError, type Visit } from "@mcp-trust/egress";
import { isModern } from "../mcp/versions.ts";
import { type CallResult, Channel, isSuccess, type RpcRequest } from "./channel.ts";
import type { Inbox } from "./inbox.ts";

const MAX_RESUMPTIONS = 3;
const HEADER_SAFE = /^[\x20-\x7e]{1,4096}$/;
export const OLD_TRANSPORT = "it opened an HTTP+SSE stream";

/** Streamable HTTP, in both eras. */
export class HttpChannel extends Channel {
  sessionId: string | null = null;
  protected readonly prescribes202 = true;
  #url: URL;

  constructor(visit: Visit, url: URL) {
    super(visit);
    this.#url = url;
  }

  #sessionHeaders(): Record<string, string> {
    return {
      ...(this.protocolVersion && { "mcp-protocol-version": this.protocolVersion }),
      ...(this.sessionId && { "mcp-session-id": this.sessionId }),
    };
  }

  protected async post(message: JsonObject, signal: AbortSignal): Promise<Inbox> {
    const { method } = message;
    const headers = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...this.#sessionHeaders(),
      ...(isModern(this.protocolVersion) && typeof method === "string" && { "mcp-method": method }),
    };
    const body = JSON.stringify(message);
    const inbox = await this.open(this.#url, { method: "POST", headers, body, signal });
    this.#url = inbox.response.url;
    const sessionId = inbox.response.header("mcp-session-id");
    if (sessionId !== null && /[^\x21-\x7e]/.test(sessionId)) {
      this.visit.note("invalid_session_id", "The session id holds a space or a character outside ASCII.");
    }
    if (sessionId !== null && HEADER_SAFE.test(sessionId)) {
      this.secrets.push(sessionId);
      if (isSuccess(inbox.response.status)) this.sessionId = sessionId;
    }
    return inbox;
  }

  protected async exchange(
    request: RpcRequest,
    budget: ByteBudget,
    signal: AbortSignal,
  ): Promise<CallResult> {
    let inbox = await this.post(request, signal);
    try {
      for (let resumed = 0; ; resumed++) {
        const reply = await this.awaitReply(inbox, request.id, budget, signal).catch((error: unknown) => {
          if (this.#isExplainedWithout(error, inbox)) return null;
          throw error;
        });
        if (inbox.endpointsAnnounced > 0) return this.failure(inbox, { problem: OLD_TRANSPORT });
        if (reply) return await this.#accept(inbox, reply);
        const { lastEventId, retryMs } = inbox.reader;
        if (!lastEventId || !HEADER_SAFE.test(lastEventId) || resumed === MAX_RESUMPTIONS) {
          return this.failure(inbox, { problem: whyNoReply(inbox) });
        }
        await inbox.response.close();
        await pause(retryMs ?? 0, signal);
        this.visit.note("stream_resumed", "The server hung up before its reply; we resumed the stream.");
        const headers = {
          accept: "text/event-stream",
          "last-event-id": lastEventId,
          ...this.#sessionHeaders(),
        };
        inbox = await this.open(this.#url, { method: "GET", headers, signal });
      }
    } finally {
      await inbox.response.close();
    }
  }

  /** A body that breaks off changes nothing when it was a refusal or a page, or can be resumed. */
  #isExplainedWithout(error: unknown, { response, reader }: Inbox): boolean {
    if (!(error instanceof EgressError)) return false;
    const canResume = error.kind === "connection" && reader.lastEventId !== null;
    return !isSuccess(response.status) || reader.format === "other" || canResume;
  }

  async #accept(inbox: Inbox, reply: JsonObject): Promise<CallResult> {
    const outcome = this.outcomeOf(inbox, reply);
    const expected = inbox.reader.format === "sse" ? "text/event-stream" : "application/json";
    if ("result" in outcome && inbox.response.mediaType !== expected) {
      this.visit.note("wrong_content_type", `A reply was not labelled ${expected}.`);
    }
    if (!(await inbox.response.close())) {
      this.visit.note("stream_left_open", "The response stayed open after the reply; we hung up.");
    }
    return outcome;
  }

  async close(signal: AbortSignal): Promise<void> {
    if (this.sessionId === null) return;
    const request = { method: "DELETE", headers: this.#sessionHeaders(), signal } as const;
    this.sessionId = null;
    const response = await this.visit.mcpRequest(this.#url, request).catch(() => null);
    await response?.close();
    if (response === null) this.visit.note("session_not_closed", "Our DELETE of the session got no answer.");
  }
}

function whyNoReply({ response, reader, sawMalformedJson }: Inbox): string | undefined {
  if (!isSuccess(response.status)) return undefined;
  if (sawMalformedJson) return "the body is not valid JSON";
  if (reader.format === "other") return "the body is not JSON-RPC";
  return "the response ended with no reply";
}
