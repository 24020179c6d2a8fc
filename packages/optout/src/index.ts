export { mailServerAt } from "@mcp-trust/egress/mail";
export type { MailSettings, OptOutContext } from "./context.ts";
export { moment, outlookOf } from "./letters/wording.ts";
export { MAIL_BYTES, NOTE_LENGTH } from "./limits.ts";
export { proofPlaces, resolveTxtInDns } from "./proof/proof.ts";
export { isMailAddress } from "./reading/message.ts";
export { type Intake, takeMail } from "./requests/intake.ts";
export {
  actOnRequest,
  type PageContext,
  startByForm,
  startForReport,
  TooManyRequests,
} from "./requests/page-actions.ts";
export { type Present, presentOf } from "./requests/present.ts";
export { approve, letBackIn, openCaseFor, type RulingTarget, reject } from "./requests/rulings.ts";
export { catchUp, keepTending, tendAround } from "./rounds.ts";
export { sendQueuedMail } from "./transport/smtp.ts";
