import type { SharedReads } from "@mcp-trust/card";
import { hostOf, type JsonObject } from "@mcp-trust/core";
import { EgressError, type EgressOptions } from "@mcp-trust/egress";
import type { DocumentCache } from "@mcp-trust/probe";
import {
  type Claim,
  type Database,
  type DocumentKey,
  isOptedOut,
  isUrlOptedOut,
  shareDocument,
  sharedDocument,
} from "@mcp-trust/store";
import { parseSharedRead } from "./shared-reads.ts";

// What a probe asks the database while it runs. If that is down, what was already seen is not lost.

function withheld(): never {
  throw new EgressError("ours", "our opt-out list could not be read");
}

/** The claim has just vouched for its own host and URL. Any other is left alone when in doubt. */
export function optOutTests(
  db: Database,
  { host, url, hasOptedOutUrls }: Claim,
): Pick<EgressOptions, "isOptedOut" | "isUrlOptedOut"> {
  return {
    isOptedOut: async (named) => named !== host && isOptedOut(db, named).catch(withheld),
    async isUrlOptedOut(named) {
      const isVouchedFor = named.href === url || (hostOf(named) === host && !hasOptedOutUrls);
      return !isVouchedFor && isUrlOptedOut(db, named).catch(withheld);
    },
  };
}

function sharedFor(reader: DocumentKey["reader"], db: Database, { endpointId }: Claim): DocumentCache {
  return {
    get: (url) => sharedDocument(db, { reader, url }, endpointId).catch(() => undefined),
    set: (url, fetched) =>
      shareDocument(db, { reader, url }, endpointId, typeof fetched === "object" ? fetched : null).catch(
        () => {},
      ),
  };
}

export function documentCache(db: Database, claim: Claim): DocumentCache {
  return sharedFor("oauth", db, claim);
}

/** What a host's only endpoint reads on that host, nobody else will ask for. */
export function sharedReads(db: Database, claim: Claim): SharedReads {
  const documents = sharedFor("card", db, claim);
  const isOwn = (key: URL): boolean => !claim.isShared && hostOf(key) === claim.host;
  return {
    get: async (key) => (isOwn(key) ? undefined : parseSharedRead(key, await documents.get(key))),
    set: async (key, value) => (isOwn(key) ? undefined : documents.set(key, value as JsonObject)),
  };
}
