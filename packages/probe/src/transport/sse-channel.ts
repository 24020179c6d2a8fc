import type { JsonObject } from "@mcp-trust/core";
import { ByteBudget, DOCUMENT_CAP, type Visit } from "@mcp-trust/egress";
import { type CallResult, Channel, failed, isSuccess, type RpcRequest } from "./channel.ts";
import type { Inbox } from "./inbox.ts";

/** The deprecated HTTP+SSE transport: requests go by POST, replies come on one open GET. */
export class SseChannel extends Channel {
  protected readonly prescribes202 = false;
  readonly #url: URL;
  #stream: Inbox | null = null;
  #postUrl: URL | null = null;

  constructor(visit: Visit, url: URL) {
    super(visit);
    this.#url = url;
  }

  /** Opens the stream and waits to be told where to post. */
  async connect(signal: AbortSignal): Promise<CallResult> {
    try {
      const headers = { accept: "text/event-stream" };
      const stream = await this.open(this.#url, { method: "GET", headers, signal });
      this.#stream = stream;
      if (!isSuccess(stream.response.status)) return await this.refusal(stream);
      const budget = new ByteBudget(DOCUMENT_CAP);
      for (let next = await stream.next(budget); next; next = await stream.next(budget)) {
        if ("endpoint" in next) return this.#adopt(stream, next.endpoint);
      }
      return this.failure(stream, { problem: "no event stream with an endpoint event" });
    } catch (error) {
      return failed(error);
    }
  }

  #adopt(stream: Inbox, endpoint: string): CallResult {
    const base = stream.response.url;
    const url = URL.canParse(endpoint, base.href) ? new URL(endpoint, base) : null;
    this.secrets.push(endpoint, ...(url?.searchParams.values() ?? []));
    if (url?.origin !== base.origin) {
      return this.failure(stream, { reply: {}, problem: "its endpoint event names another origin" });
    }
    this.#postUrl = url;
    return { result: {}, elapsedMs: stream.response.elapsedMs() };
  }

  protected post(message: JsonObject, signal: AbortSignal): Promise<Inbox> {
    const headers = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...(this.protocolVersion && { "mcp-protocol-version": this.protocolVersion }),
    };
    const body = JSON.stringify(message);
    return this.open(this.#postUrl ?? this.#url, { method: "POST", headers, body, signal });
  }

  protected async exchange(
    request: RpcRequest,
    budget: ByteBudget,
    signal: AbortSignal,
  ): Promise<CallResult> {
    const receipt = await this.post(request, signal);
    if (!isSuccess(receipt.response.status) || this.#stream === null) return this.refusal(receipt);
    // Some servers reply in the POST's own body instead of on the stream.
    const repliesInline =
      receipt.response.status === 200 && receipt.response.mediaType === "application/json";
    const inline = repliesInline ? await this.awaitReply(receipt, request.id, budget, signal) : null;
    await receipt.response.close();
    const source = inline ? receipt : this.#stream;
    const reply = inline ?? (await this.awaitReply(source, request.id, budget, signal));
    const outcome = reply
      ? this.outcomeOf(source, reply)
      : this.failure(source, { problem: "the stream ended with no reply" });
    return { ...outcome, elapsedMs: receipt.response.elapsedMs() };
  }

  async close(): Promise<void> {
    await this.#stream?.response.close();
  }
}
