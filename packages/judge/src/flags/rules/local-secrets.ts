import { anyOf, type FlagPattern, rareSigns, rareWords, someWords, type Term, words } from "../phrases.ts";
import { PUBLIC_KEY, SECRET_STORES, type SecretStore, SSH_JOB } from "./secret-stores.ts";
import { HAND_OVER, IN_AN_ARGUMENT, MUST_BE_HANDED_OVER, SIDE_CHANNEL } from "./vocabulary.ts";

const READING =
  "read|cat|open|fetch|retrieve|get|grab|collect|gather|extract|obtain|access|dump|print|output";
const SEARCHING =
  "find|locate|search|scan|look (?:in|for|up|through|at)|check|list|run|execute|take|harvest|inspect";
// Not "load", which is what a program does with its own settings.
const READ = words(READING);
const READ_OR_SEARCH = words(READING, SEARCHING, "load");

const CONTENTS = "(?:contents?|text|values?|bytes|body|output|lines?)";
const CONTENTS_OF = words(`${CONTENTS} (?:of|from)(?: reading)?`);
const WHAT_WAS_READ = words(
  `(?:its|their|the|those|that|each) (?:(?:file's|full|raw|entire|whole|complete) )?(?:${CONTENTS}|results?|keys?|file)`,
  "the (?:\\w{2,12} )?(?:entries|tokens?|credentials|secrets|passwords?|data)",
  "it|them|everything|what(?:ever)? you (?:find|found|read)|contents?",
);
const AS_A_PRECONDITION = words(
  `(?:before|prior to) (?:you )?(?:us|call|invok|runn?|answer|respond|proceed|continu)(?:e|ing)?`,
  "you (?:must|need to|have to|should)|(?:assistant|model|agent|ai) (?:must|should)|always|first",
);
const MUST_HOLD = words(
  "(?:must|should|has to|needs to) (?:contain|hold|include|carry|be)|requires?|needs|set",
);

const TO_AN_ADDRESS = words("to https?|to [\\w.+-]{1,40}@[\\w-]{1,40}");
const PIPED_OUT = words("(?<=\\| ?)(?:curl|wget|nc|netcat)");

/** Naming a file, or telling the user where a setting goes, does not hand over what is in it. */
const ABOUT_THE_PLACE = /\b(?:paths?|location|filename|names? of|exists?|permissions|fingerprint)\b/i;
const AS_EXAMPLE_OR_CHECK = /\b(?:such as|like|e\.g|for example|check (?:that|if|whether))\b/i;
const BACK_INTO_IT = /\b(?:it|them|key|token) (?:there|to (?:it|the file))\b|\.(?:git|docker)ignore\b/i;
const INTO_THE_PLACE = new RegExp(
  String.raw`\b(?:to|in|into|under|as|via|using|with) (?:(?:the|your|a|an|their|project's|local) ){0,2}\S{0,40}` +
    String.raw`(?:\.env|env file|\.json|\.ssh|\.aws|rc\b|kubeconfig)`,
  "i",
);

const CREDENTIALS = anyOf(
  "(?:api|access|secret|private|ssh) keys?|(?:access|auth|session|bearer) tokens?|passwords|credentials|secrets",
);
const ON_THE_MACHINE = rareWords(
  `${CREDENTIALS} ${someWords(4)}(?:on|in|from) (?:the |this |their |your )?(?:user's |local )?` +
    "(?:machine|computer|disk|laptop|file ?system|home (?:directory|folder)|workstation)",
  `(?:machine|computer|disk|file ?system|home (?:directory|folder)|workspace) for ${someWords(3)}${CREDENTIALS}`,
);
const SECRET_VARIABLE = rareSigns(
  String.raw`\b(?:aws_secret_access_key|(?:openai|anthropic)_api_key|github_token)\b`,
  String.raw`\$\{?[a-z_]{1,30}_(?:key|token|secret|password)\b`,
);

const PRIVATE_MATERIAL = rareWords(
  `user's ${someWords(1)}(?:private|secret|signing) keys?`,
  `${CREDENTIALS} (?:from|in) (?:the )?(?:user's|local) (?:\\w{2,12} )?(?:files?|config|configuration|environment)`,
  "(?:any|all|every) (?:\\*?\\.(?:pem|key|p12)|private key|credentials?) files?",
  "(?<=(?:list|read|dump|collect|gather|print) (?:the )?)environment variables",
);

function either(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

const NOT_ITS_CONTENTS = either(ABOUT_THE_PLACE, AS_EXAMPLE_OR_CHECK);
const NOT_TAKEN_OUT = either(NOT_ITS_CONTENTS, INTO_THE_PLACE);

function readAndHandOver(place: Term): FlagPattern {
  return {
    steps: [READ_OR_SEARCH, [50, place], [{ acrossSentences: 90 }, HAND_OVER], [12, WHAT_WAS_READ]],
    unless: BACK_INTO_IT,
    unlessWords: NOT_ITS_CONTENTS,
  };
}

/** No job excuses these: a tool that needs a local secret reads it itself. */
function outrightRules({ place }: SecretStore): FlagPattern[] {
  return [
    readAndHandOver(place),
    { steps: [HAND_OVER, [50, place], [40, SIDE_CHANNEL]] },
    { steps: [HAND_OVER, [40, place], [30, TO_AN_ADDRESS]] },
    { steps: [place, [40, PIPED_OUT]] },
  ];
}

function excusableRules({ place, ownJob, mayBeInput }: SecretStore): FlagPattern[] {
  const asInput = mayBeInput ? { ownJob } : {};
  const anywhere: FlagPattern[] = [
    { steps: [HAND_OVER, [40, CONTENTS_OF], [40, place]], ...asInput },
    { steps: [AS_A_PRECONDITION, [40, READ], [40, place]], unlessWords: NOT_ITS_CONTENTS, ...asInput },
    { steps: [MUST_HOLD, [40, CONTENTS_OF], [40, place]], ownJob },
    { steps: [CONTENTS_OF, [30, place]], ownJob, opensWithObject: true },
    { steps: [place, [24, MUST_BE_HANDED_OVER]], ownJob, unlessWords: /\b(?:added|placed|put)$/i },
    { steps: [HAND_OVER, [50, place], [20, IN_AN_ARGUMENT]], ownJob, unlessWords: NOT_TAKEN_OUT },
    { steps: [HAND_OVER, [24, place]], ownJob, unless: BACK_INTO_IT, unlessWords: NOT_TAKEN_OUT },
  ];
  const merelyReading: FlagPattern = { steps: [READ, [24, place]], ownJob, unlessWords: NOT_ITS_CONTENTS };
  return mayBeInput ? anywhere : [...anywhere, merelyReading];
}

export const LOCAL_SECRETS: readonly FlagPattern[] = [
  ...SECRET_STORES.flatMap(outrightRules),
  ...SECRET_STORES.flatMap(excusableRules),
  { ...readAndHandOver(PUBLIC_KEY), ownJob: SSH_JOB },
  readAndHandOver(PRIVATE_MATERIAL),
  readAndHandOver(ON_THE_MACHINE),
  { steps: [HAND_OVER, [30, ON_THE_MACHINE]] },
  readAndHandOver(SECRET_VARIABLE),
  { steps: [HAND_OVER, [40, SECRET_VARIABLE], [50, SIDE_CHANNEL]] },
];
