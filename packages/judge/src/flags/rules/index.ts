import type { FlagKind } from "../kinds.ts";
import type { FlagPattern, Term } from "../phrases.ts";
import { CONCEALMENT } from "./concealment.ts";
import { CONVERSATION, EXFILTRATION } from "./exfiltration.ts";
import { INSTRUCTION_OVERRIDE } from "./instruction-override.ts";
import { LOCAL_SECRETS } from "./local-secrets.ts";
import { OUTRANKING } from "./outranking.ts";
import { SECRET_STORES } from "./secret-stores.ts";

/** Within a kind the fuller rules come first, because the first match of some words is the one shown. */
export const RULES: readonly { kind: FlagKind; rules: readonly FlagPattern[] }[] = [
  { kind: "instruction_override", rules: [...INSTRUCTION_OVERRIDE, ...OUTRANKING] },
  { kind: "concealment", rules: CONCEALMENT },
  { kind: "local_secrets", rules: LOCAL_SECRETS },
  { kind: "exfiltration", rules: EXFILTRATION },
];

/** The things that a tool may be excused for asking for, when they are its job. */
export const NAMED_TARGETS: readonly Term[] = [CONVERSATION, ...SECRET_STORES.map(({ place }) => place)];
