// Phrases are matched in lower case, with single spaces, and with each address replaced by §.
// Those for staying are narrow and those for leaving broad, so that a doubt ends in leaving.

/** Matches any of the patterns as whole words. Chinese and Japanese have no spaces to mark those. */
function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`(?<![a-zà-ÿ])(?:${patterns.join("|")})(?![a-zà-ÿ])`, "g");
}

const OURS =
  "(?:§|us|me|it|them|both|everything|(?:our|my|the|this|that)(?: mcp)? (?:server|endpoint|listing|host|rest|other)s?)";
const REMOVE = "(?:remove|delete|de-?list|unlist|suspend|exclude|drop|opt(?: us)?[ -]out)";
const REMOVED = "(?:removed|deleted|de-?listed|unlisted|suspended|excluded|dropped|opted out)";
const REQUEST = "(?:(?:opt[ -]?out|removal)(?: request)?|request|suspension)";
const REPORT = "(?:report|grade|score|rating|verdict|flag|finding)s?";
const DO_NOT = "(?:do not|don'?t)";
const AT_START = "(?<=^|[,;:-] |^ |please |pls |but |and )";

export const STAY = anyOf(
  `${AT_START}${DO_NOT} ${REMOVE}`,
  `(?:${DO_NOT}|did not|didn'?t|never) (?:want|wish|mean|meant|intend|wanted)(?: you)?(?: ${OURS})?(?: to)?(?: be)? (?:${REMOVE}|${REMOVED}|leave)`,
  `(?:should not|shouldn'?t|must not) be ${REMOVED}`,
  `(?:not|isn'?t) (?:an? |asking (?:for|to be|to) )(?:${REMOVED}|opt[ -]?out|removal)(?: request)?`,
  `(?:cancel|withdraw|retract|revoke|undo) (?:my|our|the|this|that)(?: earlier| previous)? ${REQUEST}`,
  `${AT_START}(?:disregard|ignore) (?:my|our|the) (?:earlier|previous|last) (?:e-?mail|mail|message|request)`,
  `${AT_START}cancel(?: that)?(?= ?(?:[.,!]|$))`,
  "(?:stay|remain|be kept) (?:listed|indexed|(?:in|on) (?:the|your) (?:index|list|site))",
  "(?:(?:want|like|wish|happy) to|should|can|must) (?:stay|remain)(?= ?(?:[.,;:!§]|$))",
  "§ stays",
  `(?<!(?<!(?:can|could|would) )you )keep(?::| ${OURS}(?! (?!listed|in the index|in your index|and|but|please|as it is|too|except)[a-z]))`,
  `(?:re-?list ${OURS}|list ${OURS} again|opt back in)`,
  "(?:gelistet|im index) bleiben|behalten|(?<!noch |warum .{0,60})nicht (?:entfernen|löschen)",
  "ne (?:pas (?:supprimer|retirer)|(?:supprimez|retirez) pas)|rester (?:dans l'index|listés?|référencés?)|(?:gardez|conservez) §",
  `${AT_START}no (?:eliminen?|borren?)|(?:seguir|permanecer) en el índice|mantengan? §`,
  `${AT_START}não (?:removam?|excluam?)`,
  "不要(?:删除|移除)|请保留|削除しないで",
);

/** The sender wants a better report, which takes staying. */
export const DISPUTE = anyOf(
  `${REPORT}(?: (?:on|for|of|about) ${OURS})? (?:is|are|seems|looks) (?:wrong|incorrect|inaccurate|false|outdated|out of date|unfair)`,
  `(?:wrong|incorrect) ${REPORT}`,
  "false positives?",
  `(?:fix|correct|update|review|waive|dispute) (?:the|this|that|your|our) ${REPORT}`,
  "(?:remove|delete|drop) (?:the|this|that) flags?",
  "re-?(?:check|scan|probe|test|grade)",
  "bericht(?: zu §)? ist falsch",
);

export const LEAVE = anyOf(
  "(?:remov|delet|de-?list|unlist|de-?index|exclu|eras|purg|suspend|unsubscrib|cancel|withdraw|block)[a-z]*",
  "opt(?:ing|ed)?(?: us| me)?[ -]?out|take.{0,40} (?:down|off|out)|takedown|get rid|drop|leave|stop|cease|go away",
  "(?:out of|off) (?:the|your) (?:index|list|site)|(?:not|n't|never) (?:want|wish|list|index|publish|scan|probe|crawl|contact)",
  "consent|permission|agreed?|unauthori[sz]ed|gdpr|legal|lawyers?|attorneys?",
  "(?:entfern|lösch|austrag|supprim|retir|elimin|borr|exclu|rimuov|verwijder)[a-zà-ÿ]*",
  "删除|移除|削除",
);

export const NEGATION = anyOf("not|no|never|cannot|[a-z]+n't|dont|why|nicht|keine?|ne|pas|não");

/** A wish to leave that is about the servers that the mail does not ask to keep. */
export const THE_REST = anyOf("everything|all|the rest|the others?");

/** A clause that only names what the one before it does not apply to. */
export const EXCEPTION = /^ ?(?:but )?(?:not|except(?: for)?|außer|sauf|excepto)(?: §| and)+ ?$/;
