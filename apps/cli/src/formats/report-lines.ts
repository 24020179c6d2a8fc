import { GRADES, STATES } from "@mcp-trust/judge";
import type { Tally } from "@mcp-trust/store";

export type Line = [label: string, text: string];

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

function counts<Key extends string>(keys: readonly Key[], by: Partial<Record<Key, number>>): string {
  return keys.flatMap((key) => (by[key] ? `${key} ${count(by[key])}` : [])).join(", ") || "none";
}

export function tallyLines({ endpoints, byState, byGrade }: Tally): Line[] {
  return [
    ["Endpoints", count(endpoints)],
    ["States", counts(STATES, byState)],
    ["Grades", counts(GRADES, byGrade)],
  ];
}

export function printLines(lines: Line[]): void {
  const width = Math.max(...lines.map(([label]) => label.length));
  console.log(lines.map(([label, text]) => `${label.padEnd(width)}  ${text}`).join("\n"));
}
