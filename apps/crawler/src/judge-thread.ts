import { parentPort } from "node:worker_threads";
import { CONCLUSIONS } from "./conclusions.ts";

parentPort?.on("message", ({ task, input }: { task: keyof typeof CONCLUSIONS; input: string }) => {
  parentPort?.postMessage(CONCLUSIONS[task](JSON.parse(input)));
});
