import type { Json, JsonObject } from "./json.ts";
import type { PaymentTerms } from "./payment.ts";

export const OBSERVATION_VERSION = 1;

export const TRANSPORTS = ["streamable_http", "sse"] as const;
export type Transport = (typeof TRANSPORTS)[number];

/** The three ways of speaking MCP: `server/discover`, `initialize`, and HTTP+SSE. */
export type Dialect = "modern" | "legacy" | "sse";

export type Step = "discover" | "sse_stream" | "initialize" | "initialized" | "tools_list";

export interface TlsFacts {
  protocol: string | null;
  subject: string;
  issuer: string;
  validFrom: string | null;
  validTo: string | null;
  problem: "expired" | "not_yet_valid" | "wrong_name" | "incomplete_chain" | "untrusted" | null;
}

/** Why a request got no answer that we could read. */
export type FaultKind =
  | "barred" // the guard refused to dial
  | "dns"
  | "connection"
  | "certificate"
  | "timeout"
  | "not_http"
  | "redirect" // to another origin
  | "cap" // a limit of ours
  | "ours"; // our machine or network

export interface Fault {
  type: "fault";
  kind: FaultKind;
  detail: string;
}

export interface RpcError {
  code: number | null;
  message: string;
  /** The protocol versions that the error offers instead. */
  supported: string[];
  /** The client capabilities that the error demands. */
  requires?: string[];
}

/** An answer that was not the result asked for. */
export interface Answer {
  type: "answer";
  status: number;
  contentType: string | null;
  /** The `WWW-Authenticate` header. */
  challenge: string | null;
  /** The mark of a bot wall, if one was seen. */
  wall: string | null;
  /** Whether the body held JSON-RPC, sound or not. */
  speaksRpc: boolean;
  error: RpcError | null;
  /** What was wrong with it in our words, where status and error do not say. */
  problem: string | null;
  excerpt: string;
  /** The x402 challenge of a 402, if it had one. */
  payment?: PaymentTerms;
}

/** What ended the conversation early. */
export type Obstacle = (Fault | Answer) & { step: Step };

export type OddityId =
  | "redirected"
  | "redirect_downgrade"
  | "unasked_compression"
  | "byte_order_mark"
  | "wrong_content_type"
  | "id_mismatch"
  | "missing_jsonrpc"
  | "stream_left_open"
  | "stream_resumed"
  | "server_request"
  | "discover_failed"
  | "version_refused"
  | "notification_status"
  | "notification_refused"
  | "invalid_handshake_result"
  | "invalid_list_result"
  | "invalid_session_id"
  | "session_lost"
  | "session_not_closed"
  | "null_cursor"
  | "repeated_page"
  | "undeclared_tools";

/** Something unusual that we put up with. */
export interface Oddity {
  id: OddityId;
  detail: string;
}

export interface Handshake {
  dialect: Dialect;
  protocolVersion: string | null;
  /** Self-reported. */
  serverInfo: {
    name: string | null;
    version: string | null;
    title: string | null;
    description?: string;
  } | null;
  /** What `server/discover` listed. */
  supportedVersions?: string[];
  capabilities: string[];
  instructions: string | null;
}

export interface ToolList {
  tools: Json[];
  pages: number;
  /** False when it was cut short, by the server or by us. */
  complete: boolean;
}

/** One authorization server. */
export interface IssuerFacts {
  issuer: string;
  /** False when it did not answer, so that missing metadata proves nothing. */
  wasAsked: boolean;
  metadata: {
    url: string;
    issuer: string;
    offersS256: boolean;
    takesClientIdDocuments: boolean;
    registersClients: boolean;
    sendsIss: boolean;
    /** The fields that name a plain http URL. */
    plainHttp: string[];
  } | null;
}

export interface OAuthObservation {
  at: string;
  /** The `resource_metadata` of the challenge. */
  namedUrl: string | null;
  /** Where usable metadata was found. Null, like the servers, when none was. */
  metadataUrl: string | null;
  authorizationServers: string[] | null;
  /** False when a request for the resource metadata got no answer. */
  wasAsked: boolean;
  /** The `resource` of the metadata: empty when it has none, null when there is no metadata. */
  resource: string | null;
  issuers: IssuerFacts[];
}

/** What one probe saw. Plain JSON, with no cookie, session id or secret. */
export interface Observation {
  schemaVersion: typeof OBSERVATION_VERSION;
  url: string;
  at: string;
  tls: TlsFacts | null;
  /** Connection set-up plus the handshake request that was answered or refused. */
  latencyMs: number | null;
  handshake: Handshake | null;
  list: ToolList | null;
  /** The list read again, at first sight and after a change. */
  confirmingList: ToolList | null;
  obstacle: Obstacle | null;
  oddities: Oddity[];
  /** It is read weekly, so it can be older than the rest. */
  oauth: OAuthObservation | null;
}

export type CardObservation =
  | { outcome: "found"; cardUrl: string; card: JsonObject }
  | { outcome: "absent" } // 404 on both paths
  | { outcome: "unknown" };

export function transportOf(dialect: Dialect): Transport {
  return dialect === "sse" ? "sse" : "streamable_http";
}

export function paymentOf({ obstacle }: Observation): PaymentTerms | undefined {
  return obstacle?.type === "answer" ? obstacle.payment : undefined;
}
