import { addCheckerCommands } from "./command-line/checker-commands.ts";
import { addIndexCommands } from "./command-line/index-commands.ts";
import { addOptOutCommands } from "./command-line/optout-commands.ts";
import { runProgram } from "./command-line/program.ts";
import { addWatchCommand } from "./command-line/watch-command.ts";

// Each command loads its code when it runs, so that none pays for another's database, queue or web server.
await runProgram([addIndexCommands, addOptOutCommands, addCheckerCommands, addWatchCommand]);
