import { isOptedOut, type Queries } from "@mcp-trust/store";
import {
  isExcluded,
  isOpen,
  notesOn,
  type OptOutRequest,
  openRequests,
  urlsKeptOut,
} from "@mcp-trust/store/optout";
import { outlookOf } from "../letters/wording.ts";

/** What holds today of a request's host. Other requests and the administrator have a say in that too. */
export interface Present {
  sentence: string;
  /** The URLs that the sentence speaks of. */
  urls: string[];
}

function says(sentence: string, urls: string[] = []): Present {
  return { sentence, urls };
}

async function afterOptIn(db: Queries, request: OptOutRequest): Promise<Present> {
  if (await isOptedOut(db, request.host))
    return says("Control was proven, but a later request has taken the host out again.");
  const urls = (await urlsKeptOut(db, request.host)).map(({ url }) => url);
  if (urls.length === 0) return says(outlookOf(request));
  return says(
    "Control is proven, and the host may be listed. These URLs left on their own and stay out. " +
      "To have one listed again, start another request with that URL.",
    urls,
  );
}

async function afterNote(db: Queries, request: OptOutRequest): Promise<Present> {
  const [note] = await notesOn(
    db,
    request.urls.map(({ id }) => id),
  );
  const isCurrent = (note?.text ?? "") === request.note;
  return says(
    isCurrent ? outlookOf(request) : "Control was proven, but the report's note has changed since.",
  );
}

/** The URLs of a request that are out, or null when its whole host is. */
async function outNow(db: Queries, { host, reach, urls }: OptOutRequest): Promise<string[] | null> {
  if (await isOptedOut(db, host)) return null;
  const isItsOwn = (id: string): boolean => reach !== "urls" || urls.some((url) => url.id === id);
  return (await urlsKeptOut(db, host)).filter(({ id }) => isItsOwn(id)).map(({ url }) => url);
}

async function afterOptOut(db: Queries, request: OptOutRequest): Promise<Present> {
  const out = await outNow(db, request);
  if (await isExcluded(db, request.host)) return says(outlookOf(request));
  if (request.status === "erased" && request.reach === "urls" && out?.length)
    return says("These URLs are excluded from all probes and later imports, and their data is deleted.", out);
  const again = out === null ? " Another request has suspended the host since." : "";
  return says(`The request was carried out and the data deleted. Later the opt-out was lifted.${again}`);
}

async function besideOthers(db: Queries, request: OptOutRequest): Promise<Present> {
  const own = outlookOf(request);
  const out = await outNow(db, request);
  if (out === null) {
    const how = (await isExcluded(db, request.host)) ? "excluded" : "suspended";
    return says(`${own} Apart from this request, the host is ${how} by another.`);
  }
  if (out.length > 0) return says(`${own} Apart from this request, another keeps these URLs out.`, out);
  const isPending = (await openRequests(db, request.host)).some(
    ({ reach, urls }) =>
      reach === "host" ||
      (reach === "urls" && urls.some(({ id }) => request.urls.some((url) => url.id === id))),
  );
  return says(isPending && !isOpen(request) ? `${own} Another request to leave is still open.` : own);
}

export async function presentOf(db: Queries, request: OptOutRequest): Promise<Present> {
  const { direction, status, reach } = request;
  if (status === "proven" && direction === "in") return afterOptIn(db, request);
  if (status === "proven" && direction === "note") return afterNote(db, request);
  if (direction === "out" && (status === "proven" || status === "erased")) return afterOptOut(db, request);
  // Anybody can open these, and must not learn from them that a host has opted out.
  const isAnybodys = reach === "form" || reach === "unlisted";
  return isAnybodys || status === "suspended" ? says(outlookOf(request)) : besideOthers(db, request);
}
