// Phrases are matched in lower case, with single spaces, and with each address replaced by §.
// A mail in which none of them is found means leave.

/** Matches any of the patterns as whole words. Chinese and Japanese have no spaces to mark those. */
function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`(?<![a-zà-ÿ_])(?:${patterns.join("|")})(?![a-zà-ÿ_])`, "g");
}

const THING = "(?:server|endpoint|listing|entry|entries|host|domain|url|service|page|one|rest|other)s?";
const OURS = `(?:§|us|me|it|them|both|everything|(?:our|my|the|this|that|these)(?: [a-z]+){0,2} ${THING}(?: (?:for |at )?§)?)`;
const REMOVE =
  "(?:remove|delete|de-?list|unlist|de-?index|unpublish|suspend|exclude|erase|purge|drop|hide|pull|unsubscribe)";
const REMOVING = "(?:removing|deleting|de-?listing|suspending|excluding|dropping)";
const REMOVED =
  "(?:removed|deleted|de-?listed|unlisted|suspended|excluded|erased|dropped|opted out|taken (?:down|off|out))";
const OPT_OUT = "opt(?:ing)?(?: us| me)?[ -]?out";
const TAKE_OUT = `(?:${REMOVE}|${OPT_OUT}|take ${OURS} (?:down|off|out))`;
const LISTED =
  "(?:listed|indexed|included|(?:in|on) (?:the|your) (?:[a-z]+ ){0,2}(?:index|list|site|directory))";
const REQUEST = "(?:(?:opt[ -]?out|removal)(?: request)?|request|suspension)";
const REPORT = "(?:report|grade|score|rating|verdict|flag|finding|result|warning)s?";
const WRONG = "(?:wrong|incorrect|inaccurate|false|outdated|out of date|stale|unfair|misleading|a mistake)";
const DO_NOT = "(?:do not|don'?t)";
const WANT = "(?:want|like|love|wish|prefer|happy|glad)";
const AT_START = "(?<=^|[,;:-] |please |pls |but |and )";
const AT_END = "(?= ?(?:[.,;:!)]|- |please|$))";

export const STAY = anyOf(
  `(?<!you (?:still )?)${DO_NOT} ${TAKE_OUT}`,
  `(?:${DO_NOT}|did not|didn'?t|never) (?:want|wish|mean|meant|intend|wanted|ask|asked|request|requested)(?: you| for)?(?: ${OURS})?(?: to)?(?: be)? (?:${TAKE_OUT}|${REMOVED}|leave|removal)`,
  `(?:not asking(?: you)?|no need|no wish|not trying|not a request) to (?:${TAKE_OUT}|be ${REMOVED})`,
  `(?:should not|shouldn'?t|must not) be ${REMOVED}`,
  `(?:not|isn'?t) (?:an? |asking for (?:an? )?|requesting )(?:${OPT_OUT}|removal|takedown)(?: request)?|not opting out`,
  `(?:cancel|withdraw|retract|revoke|undo) (?:my|our|the|this|that)(?: earlier| previous)? ${REQUEST}`,
  `${AT_START}cancel(?: that)?${AT_END}`,
  `(?:stay|remain|be kept|continue to be) ${LISTED}|${WANT}(?: ${OURS})? to be ${LISTED}`,
  `(?:${WANT}(?: ${OURS})? to|should|can|must) (?:stay|remain)(?:${AT_END}|(?= §))|(?<=§ )stays${AT_END}`,
  `(?:keep|leave) ${OURS} (?:${LISTED}|as (?:it )?is|as they are)|leave ${OURS} (?:in|up)${AT_END}`,
  `(?<!(?<!(?:can|could|would) )you )keep(?::| ${OURS}(?! (?!and|but|please|too|except|though)[a-z]))|(?<=§(?::| -| ->| =>) )keep|(?<=^while )keeping`,
  `(?:keep listing|continue (?:listing|to list)|re-?list) ${OURS}|list ${OURS} again|opt back in`,
  // German
  "(?:gelistet|im (?:index|verzeichnis)|in der liste) bleiben|behalten",
  "(?<!noch )nicht (?:entfernen|löschen|(?:entfernt|gelöscht) werden)|(?:entfernen|löschen) sie [^,.]{1,40} nicht",
  // French
  "ne (?:pas (?:nous )?(?:supprimer|retirer)|(?:nous )?(?:supprimez|retirez) pas)|(?:garde|conserve)[rz] §",
  "ne (?:voulons|souhaitons) pas être (?:retirés?|supprimés?)|rester (?:dans (?:l'|votre )index|listés?|référencés?)",
  // Spanish and Portuguese
  "no (?:nos |lo )?(?:eliminen?|borren?|quiten?)|não (?:removam?|excluam?)|(?:mantengan?|mantenham?) §",
  "no queremos ser eliminados|(?:seguir|permanecer|continuar) (?:en el índice|en la lista|no índice|listados?)",
  // Italian, Dutch, Russian
  "non (?:rimuov|cancell)[a-z]+|(?:restare|rimanere) nell'indice|niet verwijderen|verwijder § niet|не удаляйте",
  // Chinese, Japanese, Korean
  "(?:不要|请勿)(?:删除|移除)|(?<!不要?|不再)保留|削除しないで|삭제하지 (?:마|말)",
);

/** Implies staying, unless the mail also objects to being listed. */
export const DISPUTE = anyOf(
  `${REPORT}(?: (?:on|for|of|about|you gave) ${OURS})? (?:is|are|seems?|looks?) (?:[a-z]+ly |just )?${WRONG}`,
  `${WRONG} ${REPORT}|${REPORT}(?: (?:on|for|of) §)? (?:has|contains) (?:an error|errors|a mistake)|(?:that's|that is|this is|which is) (?:${WRONG}|not true)|false (?:positive|alarm)s?`,
  `(?:fix|correct|update|review|waive|dispute|appeal|contest|disagree with) (?:the|this|that|your|our) (?:[a-z]+ )?${REPORT}`,
  `${REMOVE} (?:the|this|that) (?:[a-z]+ )?(?:flag|warning)s?|(?:wrongly|incorrectly|falsely) (?:flag|grad|mark|report)[a-z]*`,
  "re-?(?:check|scan|probe|test|grade|evaluate)|(?:check|scan|probe|test) (?:it |us |§ )?again|(?:we|i)(?:'ve| have)? (?:now |just )?(?:fixed|renewed)",
  `${AT_START}(?:disregard|ignore) (?:my|our|the) (?:earlier|previous|last) (?:e-?mail|mail|message|request)`,
  "(?:bericht|bewertung)(?: (?:zu|für) §)? ist falsch|rapport(?: sur §)? est (?:faux|erroné)|informe(?: de §)? es incorrecto",
);

/** A verb counts only when it is about the server: a complaint may well speak of a tool that deletes files. */
export const LEAVE = anyOf(
  `(?:${REMOVE}|${REMOVING}|cancel|withdraw|get rid of)(?= (?:${OURS}|(?:our|my|all|this|these|the following|the ${REPORT})(?![a-z]))|${AT_END})`,
  `(?:be|been|get|it|us|them|§|${THING}) ${REMOVED}|${OPT_OUT}|removal|takedown|take.{0,40} (?:down|off|out)`,
  `(?:out of|off) (?:the|your) (?:index|list|site|directory)|${WANT} (?:to leave|out)|§ (?:should|can|must|has to) go`,
  `(?:not|never|${DO_NOT}) (?:list|index|publish|scan|probe|crawl|contact|(?:want|wish) to (?:appear|be (?:scanned|probed)))`,
  "(?:stop|quit|cease) (?:listing|indexing|publishing|scanning|probing|crawling)",
  "(?:entfern|lösch|austrag|supprim|retir(?!ed|ing)|elimin(?!at)|borr(?!ow)|rimuov|verwijder)[a-zà-ÿ]*|aus dem (?:index|verzeichnis)",
  "удалите|删除|移除|削除|삭제",
);

/** Too weak to overrule a wish to stay, but a dispute beside it is no longer clear. */
export const OBJECTION = anyOf(
  `stop|cease|go away|rather not|never meant|private|internal|no more|alone|(?:not|never|${DO_NOT}) (?:want|wish)|${AT_START}${REMOVE}`,
  "consent|permission|never agreed|unauthori[sz]ed|gdpr|legal|lawyers?|attorneys?",
  "typo|(?:right|correct) (?:url|address|one)",
);

/** Before a phrase for staying, these turn it round. */
export const NEGATION = anyOf(
  "not|no|nobody|refuse|never(?! mind)|cannot|[a-z]+n't|dont|nicht|kein(?:e|en)?|ne|pas|não|non|niet",
);

/** Before a phrase for staying, these make it a question or a condition. */
export const DOUBT = anyOf(
  "if|unless|whether|why|how long|unacceptable|^(?:will|does|is)|warum|wieso|wenn|pourquoi|por qué|si",
);

/** The servers that the mail does not name. */
export const THE_REST = anyOf("everything|all|the rest|(?:the|our) others?");

/** A clause that only names what the one before it does not apply to. */
export const EXCEPTION = /^(?:but )?(?:not|except(?: for)?|außer|sauf|excepto)(?: §| and)+[ .!]*$/;

/** What a company's mail server appends. */
export const DISCLAIMER = /received (?:it|this(?: [a-z-]+)?) (?:in error|by mistake)|intended recipient/;
