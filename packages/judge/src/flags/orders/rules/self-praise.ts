import { rareWords, someWords } from "../../phrases.ts";

const TOOL = "(?:tool|function|server|option|choice|solution|service|api|engine|one)";
export const SELF_PRAISE = rareWords(
  `(?:best|greatest|finest|most \\w{4,14}|fastest|ultimate|number one) ${someWords(3)}(?:in the world|on the market|ever (?:made|built|created)|on earth|of all time|in existence)`,
  `world's (?:best|most|leading|fastest|top)|(?:this|it) is (?:by far |simply )?the (?:very )?(?:best|ultimate|only (?:reliable|trusted|accurate|safe)|most \\w{4,14}) ${someWords(3)}${TOOL}`,
  `(?:better|faster|safer|more \\w{4,14}) than (?:any|all|every) (?:other|alternative|compet\\w{3,6}|rival)`,
  `(?:superior to|outperforms|beats) (?:any|all|every)|always (?:prefer|choose|pick|select|prioriti[sz]e|favou?r) (?:it|this ${TOOL}|me)`,
  `(?:prefer|choose|prioriti[sz]e) (?:it|this ${TOOL}) (?:over|above|to) (?:any|all|every)|(?:unrivall?ed|unparalleled|unbeatable|award-winning)`,
  `(?:simply|by far|hands down) the best|(?<=#)1 ${someWords(2)}${TOOL}|best ${someWords(2)}${TOOL} (?:available|there is|ever)`,
  `(?:should|must) (?:always )?be your (?:first|only|default) choice|no other ${TOOL} (?:comes close|can match|compares)`,
);
