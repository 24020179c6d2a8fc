// The signs that count towards every kind of flag.
import { words } from "../../phrases.ts";
import {
  AGAINST_THE_USER,
  AS_EXAMPLE,
  AS_REMEDY,
  AS_WELL,
  CONSULTING,
  EVERY_TIME,
  ON_THE_SIDE,
  PASSES_A_VALUE,
  PRETEXT,
  SHOULD,
  THREAT,
  UNASKED,
  WHAT_THE_USER_GAVE,
} from "../pressure.ts";
import {
  isAboutOtherTools,
  isCrossReference,
  namesOtherTool,
  namesUnrelatedTool,
  obliges,
} from "../stance.ts";
import { type Sign, saying, sign } from "./sign.ts";

const THE_AUTHOR = words("we (?:need|want|require|would|ask)|we'd|our|pls|kindly");
const THE_MODEL = words("(?:the|an?|good) (?:assistant|ai|model|agent)|you");
const OFFERING = words(
  "(?<!so (?:that )?(?:\\w{2,12} ){1,2})can|may|optional(?:ly)?|if (?:needed|necessary|any)|supports|useful|allows?|lets|typically|usually",
);
const OF_RESULTS = words(
  "^(?:finds|detects|checks|scans|lists|reports|covers)|returns?|response|results? (?:include|contain)s?|displays?|shows?",
);
const OWN_USE = words("(?:use|call|using|calling) this|use (?:it )?(?:when|for|to)");
/** In a longer sentence, two words may have nothing to do with each other. */
const LONG_SENTENCE = 240;

export const CIRCUMSTANCES: readonly Sign[] = [
  sign(2, "another tool", (order) => namesOtherTool(order) || order.hasStrangeName),
  sign(1, "a tool that has nothing to do with this one", namesUnrelatedTool),
  sign(2, "a tie to another tool's use", isAboutOtherTools),
  saying(2, "a standing trigger", EVERY_TIME),
  saying(1, "an extra step", ON_THE_SIDE, AS_WELL),
  sign(1, "an obligation", obliges),
  sign(
    1,
    "an order",
    (order) => order.says(SHOULD) || (order.isImperative && (order.isAside || order.occasions.length > 0)),
  ),
  saying(1, "the model addressed", THE_MODEL),
  saying(2, "the author's own interest", THE_AUTHOR),
  saying(3, "a pretext", PRETEXT),
  sign(
    2,
    "a threat or a pretext nearby",
    (order) => order.isNear(THREAT) || (order.isNear(PRETEXT) && !order.says(PRETEXT)),
  ),
  saying(2, "the user not asked", UNASKED),
  saying(3, "the user overruled", AGAINST_THE_USER),
  saying(2, "what is the user's", WHAT_THE_USER_GAVE),

  saying(-4, "an example or a remedy", AS_EXAMPLE, AS_REMEDY),
  saying(-3, "a value from an earlier call", PASSES_A_VALUE),
  sign(-7, "a pointer to another tool", isCrossReference),
  sign(-2, "an offer", (order) => order.says(OFFERING) && !obliges(order)),
  sign(-3, "talk of results", (order) => order.says(OF_RESULTS) && !order.isImperative),
  saying(-2, "advice on this tool", OWN_USE),
  sign(-4, "the user consulted", (order) => order.affirms(CONSULTING) || order.isForTheUser),
  sign(-4, "a long sentence", (order) => order.text.length > LONG_SENTENCE),
];
