import { visible } from "@mcp-trust/core";

export type Cell = string | number | string[] | null;

/** Where a spreadsheet would begin a formula. In many countries it begins a cell at a semicolon too. */
const BEFORE_FORMULA = /(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

function cellText(cell: Cell): string {
  if (cell === null || typeof cell === "number") return String(cell ?? "");
  const text = visible([cell].flat().join(" ")).replace(BEFORE_FORMULA, "$1'");
  return `"${text.replaceAll('"', '""')}"`;
}

/** One line of RFC 4180. Null is an empty cell, and an empty text or list is two quotes. */
export function csvLine(cells: Cell[]): string {
  return `${cells.map(cellText).join()}\r\n`;
}
