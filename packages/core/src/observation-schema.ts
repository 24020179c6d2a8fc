import { z } from "zod";
import type { Json } from "./json.ts";
import { paymentTermsOf } from "./payment.ts";

// The source of the observation's types, of the saved-report reader and of the published JSON Schema.
// Loading zod takes longer than a check, so the package's index exports only the types from here.

/** Typed as the values of today, read and published as any string, since later releases add values. */
export function oneOf<const Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  return z.string().meta({ examples: [...values] }) as z.ZodType<string> as z.ZodType<Value>;
}

/** Published as any string too, but judging cannot go on with a value that it does not know. */
function knownEnum<const Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  return z.enum(values).meta({ enum: undefined, examples: [...values] });
}

const text = z.string();
const maybeText = text.nullable();
const texts = z.array(text);
const time = z.iso.datetime({ offset: true });
const json = z.unknown() as z.ZodType<Json>;

const step = knownEnum(["discover", "sse_stream", "initialize", "initialized", "tools_list"]);

const tls = z.object({
  protocol: maybeText,
  subject: text,
  issuer: text,
  validFrom: maybeText,
  validTo: maybeText,
  problem: knownEnum(["expired", "not_yet_valid", "wrong_name", "incomplete_chain", "untrusted"]).nullable(),
});

const fault = z.object({
  type: z.literal("fault"),
  kind: oneOf([
    "barred", // the guard refused to dial
    "dns",
    "connection",
    "certificate",
    "timeout",
    "not_http",
    "redirect", // to another origin
    "cap", // a limit of ours
    "ours", // our machine or network
    "proxy", // our proxy or the server; we cannot tell which
    "login", // the renewal of a stored login was refused
  ]).describe("Why a request got no answer that we could read"),
  detail: text,
});

const rpcError = z.object({
  code: z.number().nullable(),
  message: text,
  supported: texts.describe("The protocol versions that the error offers instead"),
  requires: texts.optional().describe("The client capabilities that the error demands"),
});

const payment = z.object({ version: json, accepts: z.array(z.record(text, json)) }).transform(paymentTermsOf);

const answer = z.object({
  type: z.literal("answer").describe("An answer that was not the result asked for"),
  status: z.number(),
  contentType: maybeText,
  challenge: maybeText.describe("The WWW-Authenticate header"),
  wall: maybeText.describe("The sign of a bot wall, if one was seen"),
  speaksRpc: z.boolean().describe("Whether the body held JSON-RPC, sound or not"),
  error: rpcError.nullable(),
  problem: maybeText.describe("What was wrong with it in our words, where status and error do not say"),
  excerpt: text,
  payment: payment.optional().describe("The x402 challenge of a 402, if it had one"),
});

const obstacle = z.discriminatedUnion("type", [fault.extend({ step }), answer.extend({ step })]);

const oddity = z.object({
  id: oneOf([
    "redirected",
    "redirect_downgrade",
    "unasked_compression",
    "byte_order_mark",
    "wrong_content_type",
    "id_mismatch",
    "missing_jsonrpc",
    "stream_left_open",
    "stream_resumed",
    "server_request",
    "discover_failed",
    "version_refused",
    "notification_status",
    "notification_refused",
    "invalid_handshake_result", // these two are worked out from the results' shapes
    "invalid_list_result",
    "invalid_session_id",
    "session_lost",
    "session_not_closed",
    "null_cursor",
    "repeated_page",
    "undeclared_tools",
  ]),
  detail: text,
});

const resultShape = z.object({
  types: z.record(text, text).describe("The JSON type of each field of MCP that the result had, by path"),
  resultType: maybeText,
  ttlMs: z.number().nullable(),
  cacheScope: maybeText,
});

const handshake = z.object({
  dialect: knownEnum(["modern", "legacy", "sse"]).describe("server/discover, initialize, or HTTP+SSE"),
  protocolVersion: maybeText,
  serverInfo: z
    .object({ name: maybeText, version: maybeText, title: maybeText, description: text.optional() })
    .nullable(),
  capabilities: texts,
  declaredCapabilities: z
    .record(text, json)
    .optional()
    .describe("The capabilities in full. Absent when the tools' metadata was not kept either"),
  instructions: maybeText,
  supportedVersions: texts.optional().describe("What server/discover listed"),
  shape: resultShape.optional(),
});

const toolList = z.object({
  tools: z.array(json),
  pages: z.number(),
  complete: z.boolean().describe("False when it was cut short, by the server or by us"),
  shapes: z.array(resultShape).optional().describe("Of the pages in order, without repeats"),
});

const issuer = z.object({
  issuer: text,
  wasAsked: z.boolean().describe("False when it did not answer, so that missing metadata proves nothing"),
  metadata: z
    .object({
      url: text,
      issuer: text,
      offersS256: z.boolean(),
      takesClientIdDocuments: z.boolean(),
      registersClients: z.boolean(),
      sendsIss: z.boolean(),
      plainHttp: texts.describe("The fields that name a plain http URL"),
    })
    .nullable(),
});

const oauth = z.object({
  at: time,
  namedUrl: maybeText.describe("The resource_metadata of the challenge"),
  metadataUrl: maybeText.describe("Where usable metadata was found. Null, like the servers, when none was"),
  authorizationServers: texts.nullable(),
  wasAsked: z.boolean().describe("False when a request for the resource metadata got no answer"),
  resource: maybeText.describe("The metadata's resource: empty when it has none, null with no metadata"),
  issuers: z.array(issuer).describe("One for each authorization server"),
});

/** What one probe saw. Plain JSON, with no cookie, session id or secret. */
export const observationSchema = z.object({
  schemaVersion: z.literal(1),
  // Not z.url(), which is published as an RFC 3986 URI: real URLs hold characters such as "|".
  url: text.refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url)),
  at: time,
  tls: tls.nullable(),
  latencyMs: z.number().nullable().describe("Connection set-up plus the handshake's request"),
  handshake: handshake.nullable(),
  list: toolList.nullable(),
  confirmingList: toolList.nullable().describe("The list read again, at first sight and after a change"),
  confirmingPayment: payment
    .optional()
    .describe("The x402 challenge asked for again, at first sight and after a change"),
  obstacle: obstacle.nullable().describe("What ended the conversation early"),
  oddities: z.array(oddity).describe("What was unusual, but did not stop the probe"),
  oauth: oauth.nullable().describe("It is read weekly, so it can be older than the rest"),
  signedIn: z
    .boolean()
    .optional()
    .describe("Set when a checker command sent a credential. An index never does"),
});

export type Observation = z.infer<typeof observationSchema>;
export type Step = z.infer<typeof step>;
export type TlsFacts = z.infer<typeof tls>;
export type Fault = z.infer<typeof fault>;
export type FaultKind = Fault["kind"];
export type RpcError = z.infer<typeof rpcError>;
export type Answer = z.infer<typeof answer>;
export type Obstacle = z.infer<typeof obstacle>;
export type Oddity = z.infer<typeof oddity>;
export type OddityId = Oddity["id"];
export type ResultShape = z.infer<typeof resultShape>;
export type Handshake = z.infer<typeof handshake>;
export type Dialect = Handshake["dialect"];
export type ToolList = z.infer<typeof toolList>;
export type IssuerFacts = z.infer<typeof issuer>;
export type OAuthObservation = z.infer<typeof oauth>;
