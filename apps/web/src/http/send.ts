import type { Context } from "hono";
import { accepts } from "hono/accepts";
import { type Built, gzipped, holdsTag, sharedBody, unzipped } from "./answers.ts";
import { pulledBody } from "./downloads.ts";

const WORTH_COMPRESSING = 1024;
/** A download asks after this many bytes whether it may go on. */
const BYTES_BETWEEN_CHECKS = 1024 * 1024;

type IsErased = () => Promise<boolean>;

function takesGzip(c: Context): boolean {
  const match = (offers: { type: string; q: number }[]): string =>
    offers.some(({ type, q }) => type === "gzip" && q > 0) ? "gzip" : "";
  return accepts(c, { header: "Accept-Encoding", supports: ["gzip"], default: "", match }) === "gzip";
}

/** A file takes long to send, and may name a host that opts out meanwhile. */
async function* untilErased(chunks: AsyncIterable<Buffer>, isErased: IsErased): AsyncGenerator<Buffer> {
  let unchecked = 0;
  for await (const chunk of chunks) {
    unchecked += chunk.length;
    if (unchecked >= BYTES_BETWEEN_CHECKS) {
      if (await isErased()) throw new Error("an opt-out ended a download");
      unchecked = 0;
    }
    yield chunk;
  }
}

async function bodyOf(
  built: Built,
  isCompressed: boolean,
  isErased: IsErased,
): Promise<[body: ReadableStream<Uint8Array>, length: number]> {
  if ("bytes" in built) {
    const bytes = isCompressed ? await gzipped(built) : built.bytes;
    return [sharedBody(bytes), bytes.length];
  }
  const chunks = isCompressed ? built.compressed.read() : unzipped(built);
  return [pulledBody(untilErased(chunks, isErased)), isCompressed ? built.compressed.bytes : built.length];
}

export async function sendBuilt(c: Context, built: Built, isErased: IsErased): Promise<Response> {
  const headers = { etag: built.etag, "cache-control": "no-cache", vary: "accept-encoding" };
  if (holdsTag(c.req.header("if-none-match"), built.etag)) return c.body(null, 304, headers);
  const isTiny = "bytes" in built && built.bytes.length < WORTH_COMPRESSING;
  const isCompressed = !isTiny && takesGzip(c);
  const [body, length] = await bodyOf(built, isCompressed, isErased);
  return c.body(body, 200, {
    ...headers,
    ...(isCompressed && { "content-encoding": "gzip" }),
    "content-type": built.type,
    "content-length": String(length),
  });
}
