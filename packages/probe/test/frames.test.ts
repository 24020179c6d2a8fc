import fc from "fast-check";
import { expect, test } from "vitest";
import { FrameReader } from "../src/transport/frames.ts";

function read(bytes: Buffer, cuts: number[], mediaType: string | null) {
  const reader = new FrameReader(mediaType);
  const edges = [0, ...cuts.toSorted((a, b) => a - b), bytes.length];
  for (let at = 1; at < edges.length; at++) reader.feed(bytes.subarray(edges[at - 1], edges[at]));
  const { frames, lastEventId, retryMs, hadByteOrderMark } = reader;
  return { frames, lastEventId, retryMs, hadByteOrderMark };
}

const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[]:\n\r é漢', "😀", "data:") });
const message = fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 })), { maxKeys: 3 });
const noise = fc.constantFrom(
  "",
  ": comment\n",
  "id: 7\nretry: 20\ndata:\n\n",
  "data: ping\n\n",
  "event: endpoint\ndata: /m?x=1\n\n",
);

const body = fc
  .record({
    messages: fc.array(fc.tuple(noise, message), { minLength: 1, maxLength: 3 }),
    eol: fc.constantFrom("\n", "\r\n", "\r"),
    bom: fc.constantFrom("", "\ufeff"),
    indent: fc.constantFrom(0, 1),
    isStream: fc.boolean(),
    mediaType: fc.constantFrom(null, "text/event-stream", "application/json"),
  })
  .map(({ messages, eol, bom, indent, isStream, mediaType }) => {
    const texts = messages.map(([before, value]) => {
      const json = JSON.stringify(value, null, indent);
      return isStream ? `${before}${json.replace(/^/gm, "data: ")}\n\n` : `${json}\n`;
    });
    const values = JSON.parse(JSON.stringify(messages.map(([, value]) => value)));
    return { bytes: Buffer.from(bom + texts.join("").replaceAll("\n", eol)), values, mediaType };
  });

test("a body gives its messages, and the same when split at any byte or into single bytes", () => {
  fc.assert(
    fc.property(body, ({ bytes, values, mediaType }) => {
      const whole = read(bytes, [], mediaType);
      expect(whole.frames.flatMap((frame) => ("json" in frame ? [JSON.parse(frame.json)] : []))).toEqual(
        values,
      );
      const everyByte = [...bytes.keys()];
      for (const at of everyByte)
        expect(JSON.stringify(read(bytes, [at], mediaType))).toBe(JSON.stringify(whole));
      expect(read(bytes, everyByte, mediaType)).toEqual(whole);
    }),
    { seed: 20261225, numRuns: 120 },
  );
});

test("nesting is refused past 100 levels, and not before", () => {
  const nested = (depth) => Buffer.from("[".repeat(depth) + "]".repeat(depth));
  expect(read(nested(100), [], null).frames).toHaveLength(1);
  expect(() => read(nested(101), [], null)).toThrow(/nested/);
});
