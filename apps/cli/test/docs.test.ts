import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const inDocs = readdirSync("docs").map((name) => `docs/${name}`);
const PAGES = ["README.md", "CONTRIBUTING.md", ...inDocs].filter((path) => path.endsWith(".md"));
const REPOSITORY_PATH =
  /(?<=[\s`])((?:apps|packages|docs|infra|scripts|bench|acceptance|release|migrations|\.ci)\/[\w./-]*[\w/])/g;

const read = (page) => readFileSync(page, "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const prose = (page) => read(page).replace(/```.*?```/gs, "");

/** As GitHub makes them from the headings. */
function anchorsOf(page) {
  return matches(prose(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test.each(PAGES)("the links, anchors and repository paths in %s exist", (page) => {
  const links = matches(prose(page), /\]\((?![a-z]+:)([^)\s]+)\)/g);
  expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
  expect(matches(read(page), REPOSITORY_PATH).filter((path) => !existsSync(path))).toEqual([]);
});

test("the README links to every page", () => {
  expect(PAGES.filter((page) => page !== "README.md" && !read("README.md").includes(`](${page})`))).toEqual(
    [],
  );
});
