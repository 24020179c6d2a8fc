import { JsonSplitter } from "./json-splitter.ts";

/** A whole JSON text, or the address that an HTTP+SSE stream announces. */
export type Frame = { json: string } | { endpoint: string };

const LINE_END = /[\r\n]/g;
const SSE_START = /^(?::|(?:data|event|id|retry):)/;
const LONGEST_FIELD_NAME = "retry:".length;
const MAX_FIELD_LENGTH = 4096;

/**
 * Reads a body as JSON or as an event stream, going by its content since media types are often
 * wrong. It yields a message as soon as its JSON is whole; the libraries wait for a blank line
 * that some servers never send.
 */
export class FrameReader {
  format: "undecided" | "json" | "sse" | "other" = "undecided";
  hadByteOrderMark = false;
  lastEventId: string | null = null;
  retryMs: number | null = null;
  readonly frames: Frame[] = [];
  readonly #labelledAsStream: boolean;
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #splitter = new JsonSplitter();
  #opening = "";
  #line = "";
  #inData = false;
  #afterCarriageReturn = false;
  #eventName = "";
  #eventData = "";

  constructor(mediaType: string | null) {
    this.#labelledAsStream = mediaType === "text/event-stream";
  }

  /** Returns the chunk as text. */
  feed(chunk: Uint8Array): string {
    const decoded = this.#decoder.decode(chunk, { stream: true });
    const text = this.format === "undecided" ? this.#decide(decoded) : decoded;
    if (this.format === "json") this.#feedJson(text);
    if (this.format === "sse") this.#feedLines(text);
    return decoded;
  }

  #decide(text: string): string {
    if (this.#opening === "" && text.startsWith("\ufeff")) this.hadByteOrderMark = true;
    const opening = (this.#opening + text).trimStart();
    this.#opening = opening;
    if (opening === "") return "";
    if (/^[{[]/.test(opening)) this.format = "json";
    else if (this.#labelledAsStream || SSE_START.test(opening)) this.format = "sse";
    else if (opening.length >= LONGEST_FIELD_NAME) this.format = "other";
    return opening;
  }

  #feedJson(text: string): void {
    this.#splitter.feed(text, (json) => this.frames.push({ json }));
  }

  #feedLines(text: string): void {
    let at = 0;
    while (at < text.length) {
      if (this.#afterCarriageReturn && text[at] === "\n") at++;
      this.#afterCarriageReturn = false;
      LINE_END.lastIndex = at;
      const end = LINE_END.test(text) ? LINE_END.lastIndex - 1 : text.length;
      this.#continueLine(text.slice(at, end));
      if (end === text.length) return;
      this.#afterCarriageReturn = text[end] === "\r";
      this.#endLine();
      at = end + 1;
    }
  }

  #continueLine(piece: string): void {
    const line = this.#line + piece;
    if (this.#inData) this.#feedJson(piece);
    else if (line.startsWith("data:")) {
      this.#inData = true;
      this.#feedJson(line.slice("data:".length));
    }
    this.#line = line.slice(0, MAX_FIELD_LENGTH);
  }

  #endLine(): void {
    const line = this.#line;
    const colon = line.indexOf(":");
    const [field, value] = [line.slice(0, colon), line.slice(colon + 1).trim()];
    this.#line = "";
    this.#inData = false;
    if (line === "") {
      this.#splitter = new JsonSplitter();
      this.#eventName = "";
      this.#eventData = "";
    } else if (field === "data") this.#eventData = value;
    else if (field === "event") this.#eventName = value;
    else if (field === "id") this.lastEventId = value;
    else if (field === "retry" && /^\d{1,9}$/.test(value)) this.retryMs = Number(value);
    if (this.#eventName !== "endpoint" || this.#eventData === "") return;
    this.frames.push({ endpoint: this.#eventData });
    this.#eventName = "";
  }
}
