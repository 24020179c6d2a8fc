import type { Context } from "hono";
import type { Download } from "../site.ts";
import { holdsTag } from "./answers.ts";

/** Read only as fast as the caller takes it. A failure half way leaves the body short of its stated length. */
export function sendDownload(c: Context, { type, bytes, sha256, body }: Download): Response {
  const headers = { etag: `"${sha256}"`, "cache-control": "no-cache" };
  if (holdsTag(c.req.header("if-none-match"), headers.etag)) return c.body(null, 304, headers);
  const chunks = body[Symbol.asyncIterator]();
  const stream = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    },
    { highWaterMark: 0 },
  );
  return c.body(stream, 200, { ...headers, "content-type": type, "content-length": String(bytes) });
}
