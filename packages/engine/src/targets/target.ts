import { typedUrl } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import type { PackageTarget } from "@mcp-trust/sources/package-target";
import type { Subject } from "../check/examine.ts";

/** The file that a target was read from. */
export interface SourceFile {
  path: string;
  /** The first line that names a server or a tool; 1 when none does. */
  lineOf(name: string | undefined): number;
}

interface Origin {
  /** Its key in a client's config. */
  name?: string;
  source?: SourceFile;
  /** The package that its config would run: a stdio server, or a bridge. */
  runs?: PackageTarget;
}

export interface Target extends Origin {
  /** The key of its pin. */
  id: string;
  /** A URL with any token masked, or `file:` and a path. */
  shown: string;
  subject: Subject;
  droppedCredential?: boolean;
  /** As its config has them, with variables unexpanded. Never shown. */
  headers?: Record<string, string>;
  /** Its config tells the client to speak HTTP+SSE. */
  sseOnly?: boolean;
}

export interface Skipped extends Origin {
  skipped: string;
  /** It stands for a file, or a part of one, that could not be read. Its name is the file's. */
  unreadable?: true;
}

export function unreadableTarget(path: string, why: string): Skipped {
  return { name: path, skipped: `cannot be read: ${why}`, unreadable: true };
}

export function isUnreadable<One extends object>(
  target: One,
): target is One & Skipped & { unreadable: true } {
  return "unreadable" in target;
}

/** Null when the text is no http or https URL. */
export function urlTarget(text: string, origin: Origin = {}): Target | null {
  const typed = typedUrl(text);
  if (!typed) return null;
  const { url, shown, droppedCredential } = typed;
  return { ...origin, id: endpointIdOf(url), shown, droppedCredential, subject: { kind: "url", url, shown } };
}

/** Tells the user something beside the report. */
export type Warn = (text: string) => void;

export function warnOfCredential(
  target: Pick<Target, "shown" | "droppedCredential"> | null,
  warn: Warn,
): void {
  if (target?.droppedCredential)
    warn(`${target.shown}: the credential in the URL is neither sent nor saved.`);
  if (target?.shown.includes("/REDACTED"))
    warn(
      `${target.shown}: the token in the path is sent to that server, and masked wherever it is shown or saved.`,
    );
}

export function urlOf(target: Target | Skipped): string | null {
  return "subject" in target && target.subject.kind === "url" ? target.subject.url : null;
}
