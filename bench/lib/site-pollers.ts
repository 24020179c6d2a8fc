import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { pause, SECOND } from "@mcp-trust/core";

const CLIENTS = 50;

/** Each client asks once a second, as a well-made one would. Gives the number of distinct answers. */
export async function poll(url: string, forMs: number): Promise<number> {
  const until = Date.now() + forMs;
  const tags = new Set<string>();
  const client = async (number: number): Promise<void> => {
    await pause((number * SECOND) / CLIENTS);
    for (let etag = '""'; Date.now() < until; await pause(SECOND)) {
      const request = get(url, { headers: { "accept-encoding": "gzip", "if-none-match": etag } });
      const [response]: IncomingMessage[] = await once(request, "response");
      if (!response?.headers.etag) throw new Error(`index.json gave ${response?.statusCode}`);
      await once(response.resume(), "end");
      etag = response.headers.etag;
      tags.add(etag);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, (_, number) => client(number)));
  return tags.size;
}
