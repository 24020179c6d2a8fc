/** A fault that whoever runs the command can mend. It is shown as one line, with no stack. */
export class UserError extends Error {}

/** A mistake in the command line, the environment or a file that they name. */
export class UsageError extends UserError {}

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

/** The innermost message: wrappers such as the query builder's repeat whole statements. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof UserError) return error.message;
  if (error instanceof AggregateError && error.errors.length > 0) return messageOf(error.errors[0]);
  return error.cause instanceof Error ? messageOf(error.cause) : error.message;
}

const FILE_CAUSES: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

export function whyUnreadable(error: unknown): string {
  return FILE_CAUSES[codeOf(error)] ?? messageOf(error);
}
