// The checker commands alone, built as one file.
import { setFlagsFromString } from "node:v8";
// Loaded before any flag is set: after that, V8 rejects Node's compiled copies of its own modules.
import "node:crypto";
import "@mcp-trust/egress";
import { addCheckerCommands } from "./command-line/checker-commands.ts";
import { runProgram } from "./command-line/program.ts";

// A run lasts a moment, so optimising the flag patterns would take longer than running them as they are.
setFlagsFromString("--no-regexp-optimization");
setFlagsFromString("--no-regexp-peephole-optimization");
setFlagsFromString("--regexp-tier-up-ticks=200");
// The same goes for undici's parser, which is WebAssembly. No checker command opens the embedded database.
setFlagsFromString("--liftoff-only");
void runProgram([addCheckerCommands]);
