/** Worst first. */
export const SEVERITIES = ["review", "breaking", "additive", "wording", "cosmetic"] as const;
export type Severity = (typeof SEVERITIES)[number];

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);
}

export function worstSeverity(severities: Iterable<Severity>): Severity {
  const present = new Set(severities);
  return SEVERITIES.find((severity) => present.has(severity)) ?? "cosmetic";
}

/** Items of one severity keep their order. */
export function worstFirst<Item extends { severity: Severity }>(items: Item[]): Item[] {
  return SEVERITIES.flatMap((severity) => items.filter((item) => item.severity === severity));
}
