import { DAY, HOUR, MINUTE } from "@mcp-trust/core";

/** Of the promised 48 hours, this leaves 8 for a scheduler that is down or a crawl that runs from cron. */
export const SUSPEND_AFTER_MS = 40 * HOUR;
/** How long a token is looked for when nothing happens without it. */
export const PROOF_PATIENCE_MS = 30 * DAY;
export const FORM_PATIENCE_MS = 7 * DAY;
export const LOOK_GAP_MS = { shortest: 5 * MINUTE, longest: 6 * HOUR };

/** A host with more endpoints than this is shared, whoever lists them. */
export const SHARED_ABOVE = 50;

/** What is read of a message. The text comes before the attachments, so a longer one still counts. */
export const MAIL_BYTES = 1024 * 1024;
export const HOSTS_PER_MAIL = 20;
export const URLS_PER_HOST = 20;

export const REPLIES_PER_SENDER_PER_DAY = 5;
export const REPLIES_PER_DAY = 200;
export const NOTICES_PER_SENDER_PER_DAY = 20;
export const FORMS_PER_DAY = 200;
export const COMPLAINTS_PER_DAY = 50;

export const NOTE_LENGTH = 500;
