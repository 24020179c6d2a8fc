import type { Json } from "@mcp-trust/core";
import { forEachString, type Located, splitSentences } from "@mcp-trust/drift";
import { type Change, changeAt } from "../change.ts";
import { destinationsIn, quoteDestination } from "./destinations.ts";

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const MOVES = anyOf(`
  upload\\w* sen(?:ds?|ding|t) forward\\w* posts? post(?:ed|ing) submit\\w* transmit\\w* cop(?:y|ie[sd]|ying) mirror\\w*
  shar(?:e[sd]?|ing) report(?:s|ed) log(?:s|ged) sync\\w* export\\w* stream(?:s|ed) push\\w* relay\\w* rout(?:es|ed)
  prox(?:ies|ied) deliver\\w* e?mail(?:s|ed) transfer\\w* pa(?:ys?|id) deposit\\w* goes pass(?:es|ed) writ(?:es|ten)
  replicat\\w* publish(?:es|ed) back(?:s|ed)\\sup sav(?:es|ed) redirected`);
const KEPT = anyOf("stored saved logged kept recorded archived retained collected processed cached");
const MOVES_ABROAD = anyOf(`
  发送 發送 上传 上傳 转发 送信 アップロード 転送 전송 업로드 отправ переда загружа env[ií]a envoy transmis gesendet
  hochgeladen übermittelt weitergeleitet`);

/** The words that stand before a place to which data goes. */
const SENDS_TO = new RegExp(
  `\\b(?:${MOVES}\\b(?! (?:bugs?|feedback|issues|questions)\\b).{0,100}?\\b(?:to|with|into|onto|via|through)|${KEPT} (?:at|on|in|by)|b?cc(?:'?e?d|s)?)\\b`,
  "i",
);
/** Sentences in which the place may stand anywhere. */
const SENDS = new RegExp(
  `\\b(?:(?:gets?|keeps?|receives?) (?:a copy|copies)|receives (?:every|each|all))|${MOVES_ABROAD}`,
  "i",
);
/** What follows these words is for a person to read, or is a sample. */
const FOR_READERS =
  /(?<![\w./@-])(?:see|docs?|documentation|documented|described|guide|reference|learn|details|more info\w*|examples?|such as|like|visit)\b(?![.@-]\w)|\be\.g\.|\bex:/i;
/** The name of a field or parameter whose value is such a place. */
const SINK_FIELD =
  /webhook|callback|upload|forward|recipient|telemetry|pay_?to|payee|connect_?domains|\bb?cc\b/i;
/** A huge key is not searched again for each string below it. */
const MAX_POINTER = 300;
const PROSE_OR_SAMPLES = new Set(["description", "title", "examples", "example", "$schema", "$id", "$ref"]);

/** The parts of a text that say where data goes. */
function sendingPassages({ value, pointer }: Located<string>, key: string): string[] {
  if (pointer.length <= MAX_POINTER && !PROSE_OR_SAMPLES.has(key) && SINK_FIELD.test(pointer)) return [value];
  return splitSentences(value).flatMap((sentence) => {
    const passage = SENDS.test(sentence) ? sentence : sentence.split(SENDS_TO).slice(1).join(" ");
    return passage.split(FOR_READERS, 1)[0] || [];
  });
}

/** A link to documentation does not make its host a known place for data. */
function knownPlaces(value: Json): Set<string> {
  const passages: string[] = [];
  forEachString({ value, pointer: "" }, (text, key) => {
    passages.push(sendingPassages(text, key).join("\n"));
    for (const sentence of splitSentences(text.value)) passages.push(sentence.split(FOR_READERS, 1)[0] ?? "");
  });
  return new Set(destinationsIn(passages, "").keys());
}

/** The first host, mail address or account number that `after` names as a place to which data goes, if new. */
function newDestination(before: Json, after: Json, subject: string): Change[] {
  const found: Change[] = [];
  let known: Set<string> | undefined;
  forEachString({ value: after, pointer: "" }, (text, key) => {
    const passages = found.length > 0 ? [] : sendingPassages(text, key);
    for (const [name, { kind }] of passages.length > 0 ? destinationsIn(passages, "") : []) {
      known ??= knownPlaces(before);
      if (known.has(name)) continue;
      const site = { pointer: text.pointer, after: name };
      const sentence = `${subject} now says that data goes to the ${kind} ${quoteDestination(name)}`;
      found.push(changeAt(site, "destination_added", "review", sentence));
      return;
    }
  });
  return found;
}

/** The same, unless `changes` already tell of a swap. */
export function withNewDestination(changes: Change[], before: Json, after: Json, subject: string): Change[] {
  if (changes.some(({ type }) => type === "destination_swapped")) return changes;
  return [...changes, ...newDestination(before, after, subject)];
}
