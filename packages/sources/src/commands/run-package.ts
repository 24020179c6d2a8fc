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

/** How many words at `at` name one of these commands. */
function lengthOf(commands: RegExp, words: string[], at: number): number | undefined {
  const opening = [programOf(words[at] ?? ""), ...words.slice(at + 1, at + 4)];
  return [1, 2, 3, 4].find((count) => commands.test(opening.slice(0, count).join(" ")));
}

/** The npm or PyPI package that a command such as `npx -y name@1.2.3 --flag` would fetch and run. */
export function packageRunBy(command: string[]): PackageTarget | null {
  for (const [at, word] of command.entries()) {
    const length = lengthOf(RUNNERS, command, at);
    if (length) return packageIn(programOf(word), withValuesApart(command.slice(at + length)));
  }
  return null;
}

/** Commands that fetch each package that they name. `node FILE` and `npm run SCRIPT` run something local instead. */
const INSTALLERS =
  /^(?:(?:npm|pnpm|yarn|bun) (?:install|i|add)|(?:pip3?|pipx|uv pip|uv tool|python3? -m pip) install|(?:uv|poetry) add)$/;
const HARMLESS_OPENING = /^(?:sudo|env|cmd(?:\.exe)?|\/c|(?:ba|z)?sh|-c|\w+=.*)$/i;
/** Shell syntax, a URL, a variable that steers the installer, or an option that brings in more code. */
const DOES_MORE =
  /[;&|`]|\$\(|<\(|:\/\/|^(?:npm_config_|pip_|uv_|node_options)\w*=|^(?:--(?:with[\w-]*|call|node-options|extra-index-url|find-links|requirements?|editable)|-[cwref])(?:=|$)/i;

/** The first package of a line that starts by installing or running one, and whether the line does more than that. */
export function installLine(words: string[]): { target: PackageTarget; doesMore: boolean } | null {
  const start = words.findIndex((word) => !HARMLESS_OPENING.test(word));
  const installs = lengthOf(INSTALLERS, words, start);
  const length = installs ?? lengthOf(RUNNERS, words, start);
  if (!length) return null;
  const rest = withValuesApart(words.slice(start + length));
  const target = packageIn(programOf(words[start] ?? "").replace("python3", "python"), rest);
  if (!target) return null;
  const named = rest.filter((word) => (installs ? !word.startsWith("-") : /^(?:-p|--package)$/.test(word)));
  const opening = words.slice(0, start).filter((word) => word !== "-c");
  const hasOtherRegistry = Boolean(installs) && rest.some((word) => OTHER_REGISTRY.test(word));
  const doesMore =
    named.length > 1 || hasOtherRegistry || [...opening, ...rest].some((word) => DOES_MORE.test(word));
  return { target, doesMore };
}
