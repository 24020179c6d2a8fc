import type { Context } from "hono";
import type { Download } from "../site.ts";
import { holdsTag } from "./answers.ts";

/** Read only as fast as the caller takes it. A failure half way leaves the body short of its stated length. */
export function pulledBody(body: AsyncIterable<Buffer>): ReadableStream<Uint8Array> {
  const chunks = body[Symbol.asyncIterator]();
  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: async () => void (await chunks.return?.()),
    },
    { highWaterMark: 0 },
  );
}

export function sendDownload(c: Context, { type, bytes, sha256, body }: Download): Response {
  const headers = { etag: `"${sha256}"`, "cache-control": "no-cache" };
  if (holdsTag(c.req.header("if-none-match"), headers.etag)) return c.body(null, 304, headers);
  return c.body(pulledBody(body), 200, { ...headers, "content-type": type, "content-length": String(bytes) });
}
