const WORD = /(?:[^\s"']+|"[^"]*"|'[^']*')+/g;
const SHELL = /^(?:(?:ba|z|da|fi)?sh|cmd|powershell|pwsh)$/;
const SCRIPT_FLAG = /^(?:-[a-z]*c|\/[ck]|-command)$/i;

/** A command line's words, less their quotes. Nothing is expanded, and a backslash stays, as in a Windows path. */
export function splitWords(line: string): string[] {
  const words = line.replace(/\\\r?\n/g, " ").match(WORD) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** `npx` for `C:\nodejs\npx.cmd`, and `mcp-remote` for `mcp-remote@latest`. */
export function programOf(word: string): string {
  const file = word.split(/[\\/]/).at(-1) ?? "";
  return (file.split(/[@=:]/)[0] ?? "").replace(/\.(?:cmd|exe|bat|ps1)$/i, "").toLowerCase();
}

/** The same words, with the script that a shell is given, as in `sh -c "…"`, split as well. */
export function withScriptSplit(words: string[]): string[] {
  const shell = words.findIndex((word) => SHELL.test(programOf(word)));
  const script = words.findIndex((_, at) => at > shell && SCRIPT_FLAG.test(words[at - 1] ?? ""));
  if (shell === -1 || script === -1) return words;
  return words.flatMap((word, at) => (at === script ? splitWords(word) : [word]));
}

/** `--flag=value` as two words. */
export function withValuesApart(words: string[]): string[] {
  return words.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word]);
}
