import { type Answer, clip, type Fault, isObject, type JsonObject } from "@mcp-trust/core";
import { ByteBudget, DOCUMENT_CAP, EgressError, type OutgoingRequest, type Visit } from "@mcp-trust/egress";
import { describeAnswer } from "./answer.ts";
import { Inbox } from "./inbox.ts";

/** `elapsedMs` is null when nothing answered. */
export type CallResult =
  { result: JsonObject; elapsedMs: number } | { failure: Answer | Fault; elapsedMs: number | null };

export interface CallOptions {
  signal: AbortSignal;
  budget?: ByteBudget;
}

export interface RpcRequest extends JsonObject {
  id: number;
  method: string;
}

const MAX_SERVER_REQUESTS = 3;

export function failed(error: unknown): CallResult {
  if (error instanceof EgressError) return { failure: error.fault, elapsedMs: null };
  throw error;
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

/** JSON-RPC over one of MCP's HTTP transports. A failure comes back as a value. */
export abstract class Channel {
  protocolVersion: string | null = null;
  /** Sent with every request while set, to see what the server does with them. */
  extraHeaders: Record<string, string> = {};
  /** Of the last answer. */
  status: number | null = null;
  protected abstract readonly prescribes202: boolean;
  protected readonly visit: Visit;
  protected readonly secrets: string[] = [];
  #lastId = 0;
  #serverRequests = 0;

  constructor(visit: Visit) {
    this.visit = visit;
  }

  protected abstract post(message: JsonObject, signal: AbortSignal): Promise<Inbox>;
  protected abstract exchange(
    request: RpcRequest,
    budget: ByteBudget,
    signal: AbortSignal,
  ): Promise<CallResult>;
  abstract close(signal: AbortSignal): Promise<void>;

  call(method: string, params: JsonObject, { signal, budget }: CallOptions): Promise<CallResult> {
    const request = { jsonrpc: "2.0", id: ++this.#lastId, method, params };
    return this.exchange(request, budget ?? new ByteBudget(DOCUMENT_CAP), signal).catch(failed);
  }

  /** Waits for the status, since some servers list no tools until the notification is in. */
  async notify(method: string, signal: AbortSignal): Promise<CallResult> {
    try {
      const inbox = await this.post({ jsonrpc: "2.0", method, params: {} }, signal);
      const { status } = inbox.response;
      if (!isSuccess(status)) return await this.refusal(inbox);
      await inbox.response.close();
      if (status !== 202 && this.prescribes202) {
        this.visit.note("notification_status", `A notification got ${status}, not 202.`);
      }
      return { result: {}, elapsedMs: inbox.response.elapsedMs() };
    } catch (error) {
      return failed(error);
    }
  }

  protected async open(url: URL, request: OutgoingRequest): Promise<Inbox> {
    const headers = { ...request.headers, ...this.extraHeaders };
    this.status = null;
    const response = await this.visit.mcpRequest(url, { ...request, headers });
    this.status = response.status;
    if (response.compression) {
      this.visit.note("unasked_compression", "The answer was compressed though we asked for identity.");
    }
    return new Inbox(response);
  }

  /** Reads an answer whose status already says no. */
  protected async refusal(inbox: Inbox): Promise<CallResult> {
    const first = await inbox.next(new ByteBudget(DOCUMENT_CAP)).catch(() => null);
    const reply = first && "message" in first && "jsonrpc" in first.message ? first.message : undefined;
    const outcome = this.failure(inbox, { reply });
    await inbox.response.close();
    return outcome;
  }

  protected failure(inbox: Inbox, parts: { reply?: JsonObject; problem?: string }): CallResult {
    const secrets = [...this.secrets, ...this.visit.cookieValues];
    return { failure: describeAnswer(inbox, { ...parts, secrets }), elapsedMs: inbox.response.elapsedMs() };
  }

  /** Reads up to the reply to `id`, past heartbeats and notifications. Null when none comes. */
  protected async awaitReply(
    inbox: Inbox,
    id: number,
    budget: ByteBudget,
    signal: AbortSignal,
  ): Promise<JsonObject | null> {
    for (let next = await inbox.next(budget); next; next = await inbox.next(budget)) {
      if ("endpoint" in next) {
        // A first one, in answer to a POST, gives away the old transport: no reply will follow.
        if (inbox.endpointsAnnounced === 1) return null;
        continue;
      }
      const { message } = next;
      const isAlone = inbox.reader.format === "json";
      if (typeof message.method === "string") await this.#answerServer(message, signal);
      else if (this.#isReply(message, id, isAlone)) return message;
      else if (isAlone && !("jsonrpc" in message)) return null;
    }
    return null;
  }

  #isReply(message: JsonObject, id: number, isAlone: boolean): boolean {
    if (!("result" in message) && !("error" in message)) return false;
    const isMarked = "jsonrpc" in message;
    if (message.id === id || message.id === String(id)) {
      if (!isMarked) this.visit.note("missing_jsonrpc", 'A reply lacks "jsonrpc": "2.0".');
      if (message.id !== id) this.visit.note("id_mismatch", "A numeric id came back as text.");
      return true;
    }
    if (isMarked && message.error) return isAlone || (message.id ?? null) === null;
    if (isMarked && isAlone) this.visit.note("id_mismatch", "A reply does not echo the request's id.");
    return isMarked && isAlone;
  }

  /** A server may hold back its reply until its own request is answered. */
  async #answerServer({ id, method }: JsonObject, signal: AbortSignal): Promise<void> {
    if (typeof id !== "string" && typeof id !== "number") return;
    if (method !== "ping") {
      this.visit.note("server_request", `The server asked us for ${clip(String(method), 80)}.`);
    }
    if (++this.#serverRequests > MAX_SERVER_REQUESTS) return;
    const reply: JsonObject =
      method === "ping" ? { result: {} } : { error: { code: -32601, message: "Method not found" } };
    const inbox = await this.post({ jsonrpc: "2.0", id, ...reply }, signal);
    await inbox.response.close();
  }

  protected outcomeOf(inbox: Inbox, reply: JsonObject): CallResult {
    if (inbox.reader.hadByteOrderMark) this.visit.note("byte_order_mark", "The body starts with a BOM.");
    if (reply.error || !isSuccess(inbox.response.status)) return this.failure(inbox, { reply });
    if (!isObject(reply.result)) return this.failure(inbox, { reply, problem: "the result is no object" });
    return { result: reply.result, elapsedMs: inbox.response.elapsedMs() };
  }
}
