import { typedUrl } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import type { Subject } from "@mcp-trust/engine";
import { notice } from "../formats/output.ts";

/** The file that a target was read from. */
export interface Place {
  file: string;
  /** The first line that names a server or a tool; 1 when none does. */
  lineOf(name: string | undefined): number;
}

interface Origin {
  /** Its key in a client's config. */
  name?: string;
  place?: Place;
}

export interface Target extends Origin {
  /** The key of its pin. */
  id: string;
  /** A URL with any token masked, or `file:` and a path. */
  shown: string;
  subject: Subject;
}

export interface Skipped extends Origin {
  skipped: string;
}

/** Null when the text is no http or https URL. */
export function urlTarget(text: string, origin: Origin = {}): Target | null {
  const typed = typedUrl(text);
  if (!typed) return null;
  const { url, shown } = typed;
  if (typed.droppedCredential) notice(`${shown}: the credential in the URL is neither sent nor saved.`);
  return { ...origin, id: endpointIdOf(url), shown, subject: { kind: "url", url, shown } };
}

export function urlOf(target: Target | Skipped): string | null {
  return "subject" in target && target.subject.kind === "url" ? target.subject.url : null;
}
