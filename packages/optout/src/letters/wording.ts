import { DAY, plural, visible } from "@mcp-trust/core";
import { ARCHIVE_MS, type OptOutRequest } from "@mcp-trust/store/optout";
import { HOSTS_PER_MAIL, MAIL_BYTES, URLS_PER_HOST } from "../limits.ts";
import { proofPlaces } from "../proof/proof.ts";
import { type Stay, staySection } from "./stays.ts";

// Our mail goes to addresses that anybody can forge, so it holds nothing that a sender wrote.

export interface Letter {
  subject: string;
  body: string;
}

const ARCHIVE_DAYS = ARCHIVE_MS / DAY;

export function moment(time: Date): string {
  return `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** What becomes of a request, in a sentence or two that name no host. */
export function outlookOf({ direction, status, reach, dueAt, note }: OptOutRequest): string {
  const due = moment(dueAt);
  const what = reach === "urls" ? "Only the URLs named are" : "The host is";
  const needsProof = `Nothing happens without proof, which we look for until ${due}.`;
  switch (status) {
    case "waiting":
      return {
        host: `${what} suspended on ${due}: not probed, not published. Its data is deleted ${ARCHIVE_DAYS} days later.`,
        urls: `${what} suspended, on ${due}: not probed, not published. Their data is deleted ${ARCHIVE_DAYS} days later.`,
        shared: `The host is shared, and none of its listed URLs was named. ${needsProof}`,
        unlisted: `The host is not in the index now, and can opt out ahead of time. ${needsProof}`,
        over_cap: `Too many unproven requests came in on one day. ${needsProof}`,
        form: needsProof,
      }[reach];
    case "suspended":
      return `${what} suspended: not probed, not published. The data is deleted on ${due}.`;
    case "proven":
      return {
        in: "Control is proven. The host is listed again, or will be with the next import of the registry.",
        out: "The host is excluded from all probes and later imports, and its data is deleted.",
        note: `Control is proven. The report shows ${note ? "this" : "no"} note.`,
        retry:
          "Control was proven, and the host's back-off lifted. Each endpoint is probed once the usual interval " +
          "has passed since its last probe. One that fails again is backed off again.",
      }[direction];
    case "erased":
      return `${what} excluded from all probes and later imports, and the data is deleted.`;
    case "withdrawn":
      return "The request was withdrawn.";
    case "rejected":
      return "The request was rejected, by the index's administrator or by whoever controls the host.";
    case "relisted":
      return "The request ended when whoever controls the host, or the index's administrator, chose to have it listed.";
    case "expired":
      return "No proof was found in time, so nothing has changed.";
  }
}

function urlLines({ reach, urls }: OptOutRequest): string[] {
  return reach === "urls" ? urls.map(({ url }) => `  ${visible(url)}`) : [];
}

/** A host that is not listed is the sender's own text, so it is only counted. */
function section(request: OptOutRequest, at: number): string {
  const isOurs = request.reach !== "unlisted";
  const { record, file } = proofPlaces(isOurs ? request : { host: "HOST", origin: "https://HOST" });
  const scheme = isOurs ? "" : " (with the scheme and port that you wrote)";
  return [
    isOurs ? request.host : `HOST, which is no. ${at + 1} in your mail`,
    ...urlLines(request),
    outlookOf(request),
    "To have the whole host excluded and its data deleted at once, publish this token",
    `  ${request.token}`,
    `in a DNS TXT record at ${record}`,
    `or as a line of the file ${file}${scheme}`,
  ].join("\n");
}

export function receipt(
  requests: OptOutRequest[],
  stays: Stay[],
  wasCut: boolean,
  publicUrl: string | null,
): Letter {
  const link = publicUrl && `${publicUrl}/trust/optout/${requests[0]?.pageKey}`;
  const paragraphs = [
    "We have your request to leave the MCP Trust Index.",
    ...requests.map(section),
    ...stays.map((stay) => staySection(stay, publicUrl)),
    wasCut &&
      `We take ${HOSTS_PER_MAIL} hosts from one mail, and ${URLS_PER_HOST} URLs on a shared host. ` +
        "Yours named more: please send the rest in another mail.",
    "We look for the token by ourselves, and write again when we find it.",
    link && `If you did not send this request, or have changed your mind, withdraw it here:\n  ${link}`,
  ];
  return { subject: "Your opt-out request", body: paragraphs.filter(Boolean).join("\n\n") };
}

export const QUESTION: Letter = {
  subject: "Which server should leave the index?",
  body: [
    "This mailbox takes requests to leave the MCP Trust Index, and we found no server in your mail.",
    "Please send us the endpoint's URL, at the top of your message. We do not read signatures, quoted " +
      `text or attachments, nor more than the first ${MAIL_BYTES / 1024 / 1024} MiB.`,
  ].join("\n\n"),
};

export function notice(request: OptOutRequest): Letter {
  const isGranted = request.status === "proven" || request.status === "erased";
  const host = request.reach === "unlisted" ? `The host with the token ${request.token}` : request.host;
  return {
    subject: isGranted ? "Your opt-out is complete" : "Your opt-out request has changed",
    body: [host, ...urlLines(request), outlookOf(request)].join("\n"),
  };
}

const MOST_LISTED = 50;

export function adminLetter(requests: OptOutRequest[], isAlert: boolean): Letter {
  const sections = requests
    .slice(0, MOST_LISTED)
    .map((one) => [
      `${one.host}, from ${one.sender ?? "nobody we can answer"}`,
      ...urlLines(one),
      outlookOf(one),
    ]);
  const waiting = `${plural(requests.length, "opt-out request")} waiting`;
  return {
    subject: isAlert ? `The daily cap on suspensions is reached: ${waiting}` : waiting,
    body: [
      ...sections.map((lines) => lines.join("\n")),
      "A From address proves nothing. `mcp-trust optout list` shows every open request;\n" +
        "`optout approve HOST_OR_URL` or `optout reject HOST_OR_URL` settles one.",
    ].join("\n\n"),
  };
}
