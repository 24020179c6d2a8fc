import manifest from "../../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;
export const BOT_NAME = "McpTrustBot";

export function userAgent(operator: { publicUrl?: string | null; contact?: string | null } = {}): string {
  const about = [operator.publicUrl && `+${operator.publicUrl}/trust/bot/`, operator.contact]
    .filter(Boolean)
    .join("; ");
  return `${BOT_NAME}/${VERSION} (${about.startsWith("+") ? about : `+${about || manifest.name}`})`;
}
