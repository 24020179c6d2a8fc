import { ecosystemOf, type PackageTarget, packageOf } from "./package-target.ts";
import { programOf, withValuesApart } from "./words.ts";

/** Commands that fetch a package and run it. */
const RUNNERS = /^(?:npx|bunx|uvx|(?:npm|bun) x|npm exec|(?:pnpm|yarn) dlx|(?:pipx|uv tool) run)$/;
const FLAGS_WITH_VALUE =
  /^(?:-[pcw]|--(?:python|with(?:-[\w-]+)?|cache(?:-dir)?|prefix|directory|project|env-file|loglevel|node-options|refresh-package|prerelease|constraints?|extra-index-url))$/;
/** Such a package is not the public one of that name. */
const OTHER_REGISTRY = /^(?:-i|--(?:registry|index|index-url|default-index))$/;
const PUBLIC_REGISTRY = /^https:\/\/(?:[\w-]+\.)?(?:npmjs\.org|pypi\.org)(?:\/|$)/;

function packageIn(runner: string, words: string[]): PackageTarget | null {
  const ecosystem = ecosystemOf(runner);
  const naming = ecosystem === "npm" ? ["-p", "--package"] : ["--from", "--spec"];
  for (let at = 0; at < words.length; at++) {
    const [word = "", next = ""] = words.slice(at, at + 2);
    if (naming.includes(word)) return packageOf(next, ecosystem);
    if (!word.startsWith("-")) return packageOf(word, ecosystem);
    if (OTHER_REGISTRY.test(word) && !PUBLIC_REGISTRY.test(next)) return null;
    if (OTHER_REGISTRY.test(word) || FLAGS_WITH_VALUE.test(word)) at++;
  }
  return null;
}

/** The npm or PyPI package that a command such as `npx -y name@1.2.3 --flag` would fetch and run. */
export function packageRunBy(command: string[]): PackageTarget | null {
  for (const [at, word] of command.entries()) {
    const opening = [programOf(word), ...command.slice(at + 1, at + 3)];
    const length = [1, 2, 3].find((count) => RUNNERS.test(opening.slice(0, count).join(" ")));
    if (length) return packageIn(programOf(word), withValuesApart(command.slice(at + length)));
  }
  return null;
}
