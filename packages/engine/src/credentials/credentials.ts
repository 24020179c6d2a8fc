import { shellWord, type TypedUrl, typedUrl, UsageError } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import type { Credential, EgressOptions } from "@mcp-trust/egress";
import { urlIn } from "@mcp-trust/sources/pasted";
import type { Target } from "../targets/target.ts";
import { expandHeaders, isReserved, type SecretHeaders, variablesIn } from "./headers.ts";
import { changeLogin, type Login, readLogins, secretsOf } from "./login-file.ts";
import { Redactor } from "./redact.ts";

/** What the user asked us to send. */
export interface CredentialRequest {
  /** Unexpanded names and values. */
  headers: [string, string][];
  /** The targets as the user typed them. */
  inputs: string[];
  configHeaders?: boolean;
  /** Each as `VARIABLE=ORIGIN`. */
  allowEnv?: string[];
  /** Set to use the logins in this file. */
  loginFile?: string;
  env: NodeJS.ProcessEnv;
}

type UrlTarget = Pick<Target, "name" | "source" | "headers"> & { subject: TypedUrl };
type Network = { egress: EgressOptions; timeoutMs: number };

const LOGIN_SECRETS_KEPT = 8;

const originOf = ({ url }: TypedUrl): string => new URL(url).origin;

/** A config or a lock file can be edited by others, so neither may choose where `--header` goes. */
function typedHeaders({ headers, inputs, env }: CredentialRequest, targets: UrlTarget[]): SecretHeaders {
  const reserved = headers.find(([name]) => isReserved(name));
  if (reserved)
    throw new UsageError("--header cannot replace a header of HTTP or MCP itself, such as Accept");
  const expanded = expandHeaders(headers, (name) => env[name], "--header");
  if (headers.length === 0) return expanded;
  const typed = new Set(inputs.map((input) => typedUrl(urlIn(input))?.url));
  if (!targets.some(({ source, subject }) => !source && typed.has(subject.url)))
    throw new UsageError(
      "--header needs the server's URL typed beside it. For a config, use --config-headers",
    );
  const origins = new Set(targets.map(({ subject }) => originOf(subject)));
  if (origins.size > 1)
    throw new UsageError(`--header goes to one origin, and these targets have ${origins.size}`);
  return expanded;
}

function readBinding(text: string): string {
  const [, variable, origin = ""] = /^([\w-]+)=(https?:\/\/[^*]+)$/is.exec(text.trim()) ?? [];
  if (URL.canParse(origin)) return `${variable}=${new URL(origin).origin}`;
  throw new UsageError("--allow-env must be written as VARIABLE=ORIGIN, as in TOKEN=https://mcp.example.com");
}

function configuredHeaders(request: CredentialRequest, targets: UrlTarget[]): Map<TypedUrl, SecretHeaders> {
  const allowed = new Set(request.allowEnv?.map(readBinding));
  if (!request.configHeaders) {
    if (allowed.size > 0) throw new UsageError("--allow-env has no effect without --config-headers");
    return new Map();
  }
  const entries = targets.map(({ name = "a config entry", subject, headers = {} }) => {
    return { name, subject, written: Object.entries(headers).filter(([header]) => !isReserved(header)) };
  });
  const needed = entries.flatMap(({ subject, written }) =>
    written.flatMap(([, value]) => variablesIn(value)).map((variable) => `${variable}=${originOf(subject)}`),
  );
  const missing = [...new Set(needed)].filter((binding) => !allowed.has(binding));
  if (missing.length > 0) {
    const options = missing.map((binding) => `--allow-env ${shellWord(binding)}`).join(" ");
    throw new UsageError(`a config's header reads a variable. If that origin should get it, add ${options}`);
  }
  const read = (variable: string): string | undefined => request.env[variable];
  return new Map(entries.map(({ name, subject, written }) => [subject, expandHeaders(written, read, name)]));
}

/** Decides what each target is sent, and hides that in what comes back. Making one sends nothing. */
export class Credentials {
  readonly #typed: SecretHeaders;
  readonly #typedOrigin: string | undefined;
  /** By subject, since two entries of a config can share a URL. */
  readonly #configured: Map<TypedUrl, SecretHeaders>;
  readonly #loginFile: string | undefined;
  /** By origin, so that one server's pin does not depend on another's secrets. */
  readonly #secrets = new Map<string, Map<TypedUrl | string, string[]>>();

  /** Anything among `targets` that is no URL target is passed over. */
  constructor(request: CredentialRequest, targets: readonly (Partial<Target> | object)[]) {
    const urls = targets.flatMap((target): UrlTarget[] =>
      "subject" in target && target.subject?.kind === "url" ? [{ ...target, subject: target.subject }] : [],
    );
    this.#typed = typedHeaders(request, urls);
    this.#typedOrigin = urls[0] && originOf(urls[0].subject);
    this.#configured = configuredHeaders(request, urls);
    this.#loginFile = request.loginFile;
    for (const { subject } of urls) this.#secretsAt(subject).set(subject, this.#given(subject).secrets);
  }

  #given(target: TypedUrl): SecretHeaders {
    const typed = originOf(target) === this.#typedOrigin ? this.#typed : undefined;
    const configured = this.#configured.get(target);
    return {
      headers: { ...configured?.headers, ...typed?.headers },
      secrets: [configured, typed].flatMap((one) => one?.secrets ?? []),
    };
  }

  #secretsAt(target: TypedUrl): Map<TypedUrl | string, string[]> {
    const secrets = this.#secrets.get(originOf(target)) ?? new Map();
    this.#secrets.set(originOf(target), secrets);
    return secrets;
  }

  /** Only the latest are kept, since a process that watches renews a login without end. */
  #keepSecret(target: TypedUrl, login: Login | undefined): void {
    if (!login) return;
    const kept = this.#secretsAt(target);
    const all = new Set([...secretsOf(login), ...(kept.get(target.url) ?? [])]);
    kept.set(target.url, [...all].slice(0, LOGIN_SECRETS_KEPT));
  }

  /** The file is read each time, since another process may have renewed the token. */
  async #login(target: TypedUrl, network: Network, refused?: Credential): Promise<Login | undefined> {
    const id = endpointIdOf(target.url);
    const isSpent = ({ renewAt, tokens }: Login): boolean =>
      Date.now() >= (renewAt ?? Number.POSITIVE_INFINITY) ||
      refused?.headers.authorization === `Bearer ${tokens.access_token}`;
    if (!this.#loginFile) return undefined;
    const stored = readLogins(this.#loginFile).get(id);
    this.#keepSecret(target, stored);
    if (!stored || !isSpent(stored)) return stored;
    const { renew } = await import("./oauth.ts");
    const renewed = await changeLogin(this.#loginFile, id, async (latest) =>
      latest && isSpent(latest) ? renew(latest, network) : latest,
    );
    this.#keepSecret(target, renewed);
    return renewed;
  }

  /** Undefined for none. A login that has expired or was `refused` is renewed first, which can throw. */
  async for(target: TypedUrl, network: Network, refused?: Credential): Promise<Credential | undefined> {
    const { headers } = this.#given(target);
    const login = headers.authorization ? undefined : await this.#login(target, network, refused);
    if (login) headers.authorization = `Bearer ${login.tokens.access_token}`;
    return Object.keys(headers).length > 0 ? { origin: originOf(target), headers } : undefined;
  }

  /** What the target said, less every secret of its origin. */
  redact<Seen>(target: TypedUrl, seen: Seen): Seen {
    return new Redactor([...this.#secretsAt(target).values()].flat()).redact(seen);
  }
}
