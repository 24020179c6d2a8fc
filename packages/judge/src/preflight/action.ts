const OPENING = "(?:(?:just|only|i|we|want|would|like|to|please) )*";
const LOOKS =
  "(?:read|readonly|inspect|view|look|research|review|list|describe|audit|check|evaluate|summari[sz]e|scan|compare|analy[sz]e|learn|assess|vet)(?:s|ing)?";
/** Said of a server, these mostly name what its tools do. */
const GETS = "(?:fetch|get|search|browse)(?:es|s|ing)?";
const SERVER = "it|(?:(?:this|that|the|an?) )?(?:(?:remote )?(?:mcp )?(?:server|endpoint)|mcp|package)";
const OWNER = `(?:its|(?:${SERVER}) s)`;
const DESCRIPTION =
  "(?:(?:the|available) )*(?:(?:list of )?tools|tool (?:list|names|descriptions|definitions|schemas)|capabilities|(?:server|agent) card)";
/** A server's tools may serve anyone's documents or code, so these count only when called its own. */
const OWN_PART = `${OWNER} (?:${DESCRIPTION}|card|metadata|listing|docs|documentation|readme|(?:source )?code|source|grade|report|security|safety)`;
const PART = `(?:${OWN_PART}|${DESCRIPTION}(?: (?:of|on) (?:${SERVER}))?)`;
const SAFETY = `(?:if|whether) (?:${SERVER}) (?:is|s) (?:safe|trustworthy)`;
/** Any other object, such as files or the weather, is got by calling a tool. */
const LOOKS_AT_SERVER = new RegExp(
  `^${OPENING}(?:${LOOKS}(?: (?:at|about|into|up|over))?(?: (?:${SERVER}|${PART}|${SAFETY}))?|${GETS} ${PART})(?: only| first| up)?$`,
);

/** Whether an action is understood to look at the target itself and no more. In doubt it is not, and a human is asked. */
export function isReadOnlyAction(action: string | null): boolean {
  const words = (action ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  if (/[^\s -~]/.test(words)) return false;
  const clauses = words
    .split(/\b(?:and|then|before|after|so|or|but)\b|[,;&+|\n]|\. /)
    .map((clause) => clause.replace(/[^a-z\d]+/g, " ").trim())
    .filter(Boolean);
  return clauses.length > 0 && clauses.every((clause) => LOOKS_AT_SERVER.test(clause));
}
