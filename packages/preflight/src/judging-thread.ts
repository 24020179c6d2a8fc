import { parentPort, workerData } from "node:worker_threads";
import { judgeProbe } from "./judging.ts";

parentPort?.postMessage(judgeProbe(JSON.parse(workerData)));
