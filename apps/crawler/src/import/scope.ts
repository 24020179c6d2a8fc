import type { InScope } from "@mcp-trust/store";

/** `*` stands for any run of characters, `/` and `.` included, and `?` for one. */
function fits(glob: string, text: string): boolean {
  // One remembered star is enough, which keeps a hostile name from costing exponential time.
  let [g, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (glob[g] === "*") [star, resume] = [g++, t];
    else if (glob[g] === "?" || glob[g] === text[t]) [g, t] = [g + 1, t + 1];
    else if (star === -1) return false;
    else [g, t] = [star + 1, ++resume];
  }
  return /^\**$/.test(glob.slice(g));
}

export function scopeOf(match: readonly string[]): InScope {
  const globs = match.map((glob) => glob.toLowerCase());
  return (name, host) =>
    globs.length === 0 || globs.some((glob) => fits(glob, name.toLowerCase()) || fits(glob, host));
}

export function isRegistryUrl(registry: string): boolean {
  return /^https?:\/\//i.test(registry);
}
