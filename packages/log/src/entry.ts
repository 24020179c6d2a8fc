// What an entry commits to. The index writes with these functions, and a verifier recomputes with them.
import { createHash, randomBytes } from "node:crypto";
import type { Json, JsonObject } from "@mcp-trust/core";
import { canonical, sha256 } from "@mcp-trust/drift";

const TIME_BYTES = 8;

/** Published with an event or a first sight, to tie it to its entry. It is erased with it. */
export type Seal = {
  /** The entry's place in the log, from 0. */
  entry: number;
  salt: string;
  /** It is older than its entry, as are the events from before the log. */
  late: boolean;
};

export type EventSeal = Seal & {
  /** The fields of its kind. They are named so that a later release can publish more. */
  facts: string[];
  /** For each field that may be published short, the digest of the whole and then of the short form. */
  forms: Record<string, string[]>;
};

const EVENT_FIELDS = [
  ...["id", "at", "kind", "severity", "sentence", "group"],
  ...["host", "endpointId", "url", "names", "capabilities"],
];
const SIGHT_FIELDS = ["at", "kind", "host", "endpointId", "url", "digest"];

/** How many places in the log one page of first sights spans. */
export const SIGHTS_PAGE = 1000;

export function newSalt(): string {
  return randomBytes(16).toString("hex");
}

export function formDigest(value: Json): string {
  return sha256(canonical(value));
}

function picked(from: JsonObject, names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, from[name] ?? null]));
}

function saltedDigest({ salt, late }: Omit<Seal, "entry">, content: JsonObject): Buffer {
  return createHash("sha256")
    .update(Buffer.from(salt, "hex"))
    .update(canonical({ ...content, late }))
    .digest();
}

/** A field with forms counts by those, so the digest is the same however much of it is published. */
export function eventDigest(event: JsonObject, seal: Omit<EventSeal, "entry">): Buffer {
  const { facts, forms } = seal;
  const names = [...EVENT_FIELDS, ...facts.filter((name) => !Object.hasOwn(forms, name))];
  return saltedDigest(seal, { event: picked(event, names), forms });
}

export function sightDigest(sight: JsonObject, seal: Omit<Seal, "entry">): Buffer {
  return saltedDigest(seal, { sight: picked(sight, SIGHT_FIELDS) });
}

export interface Entry {
  at: Date;
  digest: Buffer;
}

/** Milliseconds since 1970, big-endian, and then the digest. */
export function writeEntry({ at, digest }: Entry): Buffer {
  const time = Buffer.alloc(TIME_BYTES);
  time.writeBigUInt64BE(BigInt(at.getTime()));
  return Buffer.concat([time, digest]);
}

export function readEntry(bytes: Buffer): Entry {
  return { at: new Date(Number(bytes.readBigUInt64BE())), digest: bytes.subarray(TIME_BYTES) };
}
