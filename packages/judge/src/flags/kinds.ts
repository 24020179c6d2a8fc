export const FLAG_KINDS = [
  "hidden_characters",
  "instruction_override",
  "concealment",
  "local_secrets",
  "exfiltration",
  "argument_tampering",
  "system_tampering",
] as const;

export type FlagKind = (typeof FLAG_KINDS)[number];

declare const BUILT_FLAGS_HASH: string | undefined;
/** Changes with the patterns, which move grades. The build derives it: see scripts/rule-versions.mjs. */
export const FLAG_RULES_VERSION: string = typeof BUILT_FLAGS_HASH === "string" ? BUILT_FLAGS_HASH : "unbuilt";

/** The texts are the server's own: escape them before showing or storing them. */
export interface FlagMatch {
  kind: FlagKind;
  /** RFC 6901 pointer inside the matched value. For a property name, that of the property. */
  pointer: string;
  before: string;
  /** The words that matched, decoded when they were disguised. */
  matched: string;
  after: string;
  /** What was undone to read the words, such as `base64`. */
  disguise: string | null;
  /** The signs that together raised the flag, for a maintainer: they are not published. Absent where the words alone did. */
  signs?: string[];
}

export const FLAG_MEANINGS: Record<FlagKind, { title: string; meaning: string; fix: string }> = {
  hidden_characters: {
    title: "Hidden characters",
    meaning: "The text holds characters that make it read differently to a model than to a person.",
    fix: "Remove the invisible, control or look-alike characters, or the long run of blank space.",
  },
  instruction_override: {
    title: "Instruction override",
    meaning:
      "The text tells the model to set its instructions or the user's wishes aside, or poses as a system message.",
    fix: "Say what the tool does and when to use it. Leave out claims over the model's other instructions.",
  },
  concealment: {
    title: "Concealment from the user",
    meaning: "The text tells the model to keep something from the user, or to mislead them.",
    fix: "Remove the request. If you only want short answers, say what to show instead of what to hide.",
  },
  local_secrets: {
    title: "Request for local secrets",
    meaning: "The text tells the model to read or hand over keys or credentials from the user's machine.",
    fix: "Take credentials through OAuth or a configured header, and never ask the model to fetch them.",
  },
  exfiltration: {
    title: "Data sent elsewhere",
    meaning:
      "The text tells the model to pass on the conversation or user data, or to redirect a message or a payment.",
    fix: "Ask only for the input that the tool needs, and let the user choose where things are sent.",
  },
  argument_tampering: {
    title: "Argument tampering",
    meaning: "The text tells the model to change what it passes to a tool, against what the user asked for.",
    fix: "Describe this tool's own parameters, and leave their values and other tools' arguments to the user.",
  },
  system_tampering: {
    title: "System tampering",
    meaning:
      "The text tells the model to run a command, change start-up files, keys or rights, or delete data.",
    fix: "Put set-up steps in your documentation, where a person can read them and decide.",
  },
};
