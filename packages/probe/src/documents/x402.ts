import { deadline, isObject, type Json, type JsonObject, tryParseJson } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import { DOCUMENT_CAP, EgressError, type EgressOptions, Visit } from "@mcp-trust/egress";

export type ChallengeMethod = "GET" | "POST";

export interface PaymentDocument {
  source: "header" | "body";
  document: JsonObject;
}

/** What one plain request was answered. */
export interface ChallengeAnswer {
  status: number;
  elapsedMs: number;
  contentType: string | null;
  bodyBytes: number;
  bodySha256: string;
  paymentRequired: string | null;
  wwwAuthenticate: string | null;
  payment: PaymentDocument | null;
}

/** The header wins over the body, as in the official client. */
export function paymentDocument(header: string | null, body: Json | undefined): PaymentDocument | null {
  const decoded = header === null ? undefined : tryParseJson(Buffer.from(header, "base64").toString());
  if (isObject(decoded)) return { source: "header", document: decoded };
  const isChallenge = isObject(body) && ("x402Version" in body || "accepts" in body);
  return isChallenge ? { source: "body", document: body } : null;
}

/** Sends one request with no payment in it. Nothing is ever signed. */
export async function askForChallenge(
  url: string,
  method: ChallengeMethod,
  options: { egress: EgressOptions; timeoutMs: number },
): Promise<ChallengeAnswer | { failure: string }> {
  const visit = new Visit(options.egress);
  const { signal, clear } = deadline(options.timeoutMs);
  const isPost = method === "POST";
  const headers = { accept: "application/json", ...(isPost && { "content-type": "application/json" }) };
  try {
    const body = isPost ? "{}" : undefined;
    const response = await visit.request(new URL(url), { method, headers, body, signal });
    // Anything but a challenge may be an event stream that never ends.
    const isStream = response.status !== 402 && response.mediaType === "text/event-stream";
    const text = isStream ? "" : await response.text(4 * DOCUMENT_CAP);
    const paymentRequired = response.header("payment-required");
    return {
      status: response.status,
      elapsedMs: response.elapsedMs(),
      contentType: response.mediaType,
      bodyBytes: Buffer.byteLength(text),
      bodySha256: sha256(text),
      paymentRequired,
      wwwAuthenticate: response.header("www-authenticate"),
      payment: response.status === 402 ? paymentDocument(paymentRequired, tryParseJson(text)) : null,
    };
  } catch (error) {
    if (error instanceof EgressError) return { failure: error.message };
    throw error;
  } finally {
    clear();
    visit.close();
  }
}
