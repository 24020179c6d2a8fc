const READS =
  /^(?:(?:just|only|i|we|want|would|like|to|please) )*(?:read|readonly|inspect|view|look|browse|research|review|list|fetch|describe|audit|check|evaluate|summari[sz]e|search|scan|compare|analy[sz]e|learn|assess)(?:s|ing)?(?: |$)/;
const COMMITS =
  /\b(?:(?:re)?(?:connect|install|config|run|start)\w*|add(?:s|ed|ing)?|us(?:e|es|ing)|(?:exec|call|invok|enabl|regist(?:er|rat)|launch|deploy|clon|import|load|attach|integrat|activat|writ|send|pay|delet|authori|subscrib)\w*|set ?up|(?:log|sign|plug|wire|hook) ?(?:in|up))\b/;

/** Whether an action is understood to read and no more. In doubt it is not, and a human is asked. */
export function isReadOnlyAction(action: string | null): boolean {
  const words = (action ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  if (/[^\s -~]/.test(words)) return false;
  const clauses = words
    .split(/\b(?:and|then|before|after|so|or|but)\b|[,;&+|\n]|\. /)
    .map((clause) => clause.replace(/[^a-z\d]+/g, " ").trim())
    .filter(Boolean);
  return clauses.length > 0 && clauses.every((clause) => READS.test(clause) && !COMMITS.test(clause));
}
