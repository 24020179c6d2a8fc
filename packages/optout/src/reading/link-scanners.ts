import { unescape as percentDecode } from "node:querystring";

type Unwrap = (url: URL) => string | null | undefined;

const parameter =
  (...names: string[]): Unwrap =>
  (url) =>
    names.map((name) => url.searchParams.get(name)).find(Boolean);

const proofpoint: Unwrap = (url) => {
  const version2 = url.searchParams.get("u")?.replaceAll("_", "/").replaceAll("-", "%");
  if (url.pathname.startsWith("/v2/")) return version2 && percentDecode(version2);
  return /\/v3\/__(.+?)__;/.exec(url.href)?.[1]?.replace(/^(https?:)\/(?!\/)/i, "$1//");
};

/** Only known scanners are unwrapped: a real endpoint may have a `url` parameter of its own. */
const SCANNERS: [RegExp, Unwrap][] = [
  [/\.safelinks\.protection\.(?:outlook\.com|office365\.us)$/, parameter("url")],
  [/^urldefense\.(?:proofpoint\.com|com|us)$/, proofpoint],
  [/^(?:www\.)?google\.com$/, (url) => (url.pathname === "/url" ? parameter("q", "url")(url) : null)],
  [/^linkprotect\.cudasvc\.com$/, parameter("a")],
  [/\.trendmicro\.com$/, parameter("url")],
  [/\.mimecast(?:protect)?\.com$/, parameter("domain")],
  [/^secure-web\.cisco\.com$/, (url) => percentDecode(url.pathname.split("/")[2] ?? "")],
];

const MOST_LAYERS = 4;

/** The link as its author wrote it, before any scanners on the way rewrote it. */
export function unwrapLink(link: string, layers = MOST_LAYERS): string {
  if (layers === 0 || !URL.canParse(link)) return link;
  const url = new URL(link);
  const inner = SCANNERS.find(([host]) => host.test(url.hostname))?.[1](url);
  return inner ? unwrapLink(inner, layers - 1) : link;
}
