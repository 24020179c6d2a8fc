export type { Channel } from "./channels/channel.ts";
export { mailChannel } from "./channels/mail.ts";
export { slackChannel } from "./channels/slack.ts";
export { webhookChannel } from "./channels/webhook.ts";
export { headlineOf, linesOf, type Notice, testNotice } from "./notice.ts";
export { deliver, enqueue } from "./outbox.ts";
export { followIndex } from "./sources/index-feed.ts";
export { followLook, followOwnOutage } from "./sources/looks.ts";
export { readState, type WatchState, writeState } from "./state.ts";
