import { isObject, type Json, type JsonObject } from "@mcp-trust/core";
import type { ByteBudget, EgressResponse } from "@mcp-trust/egress";
import { FrameReader } from "./frames.ts";

/** Enough of a web page to find the marks of a bot wall. */
const OPENING_LENGTH = 32 * 1024;

export type Delivery = { message: JsonObject } | { endpoint: string };

/** The messages in one response body, one at a time. */
export class Inbox {
  readonly response: EgressResponse;
  readonly reader: FrameReader;
  /** The start of the body, as text. */
  opening = "";
  firstMessage: JsonObject | undefined;
  sawMalformedJson = false;
  endpointsAnnounced = 0;
  #waiting: Delivery[] = [];

  constructor(response: EgressResponse) {
    this.response = response;
    this.reader = new FrameReader(response.mediaType);
  }

  /** Null when the body has ended, or has shown that it holds no messages. */
  async next(budget: ByteBudget): Promise<Delivery | null> {
    while (this.#waiting.length === 0) {
      if (this.reader.format === "other" && this.opening.length >= OPENING_LENGTH) return null;
      const chunk = await this.response.read(budget);
      if (chunk === null) return null;
      const text = this.reader.feed(chunk);
      if (this.opening.length < OPENING_LENGTH) this.opening += text.slice(0, OPENING_LENGTH);
      this.#waiting = this.reader.frames
        .splice(0)
        .flatMap((frame): Delivery[] => ("json" in frame ? this.#parse(frame.json) : [frame]))
        .reverse();
    }
    const delivery = this.#waiting.pop() ?? null;
    if (delivery && "endpoint" in delivery) this.endpointsAnnounced++;
    if (delivery && "message" in delivery) this.firstMessage ??= delivery.message;
    return delivery;
  }

  #parse(text: string): Delivery[] {
    try {
      const value: Json = JSON.parse(text);
      const batch = Array.isArray(value) ? value : [value];
      return batch.filter(isObject).map((message) => ({ message }));
    } catch {
      this.sawMalformedJson = true;
      return [];
    }
  }
}
