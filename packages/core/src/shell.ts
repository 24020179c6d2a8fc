/** For a command that we suggest: the user may paste it into a shell, and others chose the text. */
export function shellWord(text: string): string {
  return /^[\w=:/.@%+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
