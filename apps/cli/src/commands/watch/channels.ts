import { UsageError } from "@mcp-trust/core";
import { mailServerAt } from "@mcp-trust/egress/mail";
import { type Channel, mailChannel, slackChannel, webhookChannel } from "@mcp-trust/watch";
import { SETTINGS, type Settings } from "../../command-line/settings.ts";
import { probeOptions } from "../../wiring/probe-options.ts";

export interface ChannelFlags {
  webhook?: string;
  slack?: string;
  mailTo?: string[];
}

const { osv: webUrl, mailFrom: mailAddress } = SETTINGS;

/** It may hold a secret, so a bad one is not echoed. */
export function urlOption(flag: string, written: string): URL {
  const url = webUrl.parse(written.trim());
  if (!url) throw new UsageError(`${flag} must be ${webUrl.expects}`);
  return new URL(url);
}

function mailChannels({ smtpUrl, mailFrom, contact }: Settings, lists: string[]): Channel[] {
  const recipients = new Set(lists.flatMap((list) => list.split(/[\s,;]+/)).filter(Boolean));
  if (recipients.size === 0) return [];
  const bad = [...recipients].find((one) => !mailAddress.parse(one));
  if (bad) throw new UsageError(`--mail-to must be mail addresses, not "${bad}"`);
  if (!smtpUrl) throw new UsageError("--mail-to needs --smtp-url, or MCP_TRUST_SMTP_URL");
  const server = mailServerAt(smtpUrl);
  const senders = [mailFrom, contact?.replace(/^mailto:/, ""), server.auth?.user];
  const from = senders.find((one) => one && mailAddress.parse(one));
  if (!from) throw new UsageError("--mail-to needs --mail-from, the address that notices come from");
  return [...recipients].map((to) => mailChannel(server, from, to));
}

/** An empty variable counts as unset, as a secret that a workflow lacks comes out empty. */
export function channelsOf(settings: Settings, { webhook, slack, mailTo = [] }: ChannelFlags): Channel[] {
  const { egress, timeoutMs } = probeOptions(settings);
  const receiver = (flag: string, url: string) => ({ url: urlOption(flag, url), egress, timeoutMs });
  return [
    ...(webhook
      ? [webhookChannel(receiver("--webhook", webhook), process.env.MCP_TRUST_WEBHOOK_SECRET)]
      : []),
    ...(slack ? [slackChannel(receiver("--slack", slack))] : []),
    ...mailChannels(settings, mailTo),
  ];
}
