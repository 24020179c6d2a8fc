import type { Socket } from "node:net";

/** Runs protocol messages on the one session that PGlite has. */
export type Execute = (messages: Buffer) => Buffer;

const [SYNC, QUERY, PARSE, TERMINATE, IDLE] = Buffer.from("SQPXI");
const AUTHENTICATED_AND_READY = Buffer.from([0x52, 0, 0, 0, 8, 0, 0, 0, 0, 0x5a, 0, 0, 0, 5, 0x49]);

/** A guest that is stopped in mid-transaction would otherwise hold up the whole index. */
const IDLE_TRANSACTION_MS = 30_000;

function message(type: string, body: string): Buffer {
  const bytes = Buffer.from(`${type}\0\0\0\0${body}\0`);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

/** Cuts a client's bytes into requests: the messages up to a Sync or a Query. */
class RequestReader {
  readonly statements = new Set<string>();
  #chunks: Buffer[] = [];
  #size = 0;
  #needed = 4;
  #hasStarted = false;
  #request: Buffer[] = [];

  *feed(chunk: Buffer): Generator<Buffer | "startup"> {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#needed) return;
    let rest = Buffer.concat(this.#chunks);
    for (;;) {
      // The start-up message alone has no type byte.
      const lengthAt = this.#hasStarted ? 1 : 0;
      this.#needed =
        rest.length < lengthAt + 4 ? lengthAt + 4 : lengthAt + Math.max(4, rest.readInt32BE(lengthAt));
      if (rest.length < this.#needed) break;
      const whole = rest.subarray(0, this.#needed);
      rest = rest.subarray(this.#needed);
      if (!this.#hasStarted) {
        this.#hasStarted = true;
        yield "startup";
      } else if (whole[0] !== TERMINATE) {
        if (whole[0] === PARSE && whole[5] !== 0)
          this.statements.add(whole.toString("utf8", 5, whole.indexOf(0, 5)));
        this.#request.push(whole);
        if (whole[0] === SYNC || whole[0] === QUERY) yield Buffer.concat(this.#request.splice(0));
      }
    }
    this.#chunks = [rest];
    this.#size = rest.length;
  }
}

/**
 * Lets several Postgres clients share the session, a whole transaction at a time. So the same
 * driver and queries serve both modes, and other commands can reach a running index.
 */
export class WireServer {
  readonly clients = new Set<Socket>();
  #execute: Execute | null = null;
  #waiting: { client: Socket; request: Buffer }[] = [];
  #inTransaction: Socket | null = null;
  #idleTimer: NodeJS.Timeout | undefined;

  /** Requests that came while the database was starting are answered now. */
  start(execute: Execute): void {
    this.#execute = execute;
    this.#serve();
  }

  stop(): void {
    this.#execute = null;
    clearTimeout(this.#idleTimer);
    for (const client of this.clients) client.destroy();
  }

  accept(client: Socket): void {
    const reader = new RequestReader();
    this.clients.add(client);
    client.on("error", () => {});
    client.on("data", (chunk: Buffer) => {
      for (const request of reader.feed(chunk)) {
        if (request === "startup") client.write(AUTHENTICATED_AND_READY);
        else this.#waiting.push({ client, request });
      }
      // Requests that came together are answered together, which wakes the client once.
      client.cork();
      this.#serve();
      client.uncork();
    });
    client.on("close", () => {
      this.clients.delete(client);
      const forget = [...reader.statements].map((name) => message("C", `S${name}`));
      const cleanUp = Buffer.concat([message("Q", "rollback"), ...forget, Buffer.from([0x53, 0, 0, 0, 4])]);
      this.#waiting = this.#waiting.filter((waiting) => waiting.client !== client);
      if (forget.length > 0 || this.#inTransaction === client)
        this.#waiting.unshift({ client, request: cleanUp });
      this.#serve();
    });
  }

  #serve(): void {
    while (this.#execute) {
      const holder = this.#inTransaction;
      const at = this.#waiting.findIndex(({ client }) => holder === null || client === holder);
      const [next] = at === -1 ? [] : this.#waiting.splice(at, 1);
      if (!next) return;
      const reply = this.#execute(next.request);
      this.#inTransaction = reply.at(-1) === IDLE ? null : next.client;
      clearTimeout(this.#idleTimer);
      if (this.#inTransaction) this.#idleTimer = setTimeout(() => next.client.destroy(), IDLE_TRANSACTION_MS);
      if (!next.client.destroyed) next.client.write(reply);
    }
  }
}
