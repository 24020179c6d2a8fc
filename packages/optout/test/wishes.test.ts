import { HOUR } from "@mcp-trust/core";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { list, listing } from "../../store/test/rig.ts";
import { findMentions } from "../src/reading/mentions.ts";
import { readMessage } from "../src/reading/message.ts";
import { splitByWish } from "../src/reading/wishes.ts";
import { emptyTables, listedUrls, newContext, PUBLIC_URL, rawMail } from "./rig.ts";

const A = "https://a.test/mcp";
const B = "https://b.test/mcp";
const C = "https://c.test/mcp";
const REPLY = "Re: Your opt-out request";

async function leavers(body, Subject = "Hello") {
  const { text } = await readMessage(rawMail(body, { Subject }));
  return findMentions(splitByWish(text).leaving).map((mention) => mention.text);
}

test.each([
  [`Your report is wrong, we do want to stay listed. ${A}`, "Opt out"],
  [`Hi,\n\nthe flag on ${A} is a false positive. Could you take another look?\n\nThanks,\nOps`],
  [`Your grade for ${A} is incorrect. We renewed the certificate on Monday.`],
  [`We fixed the handshake at ${A}, please re-check.`],
  [`Please remove the flag from ${A}, the description is harmless.`],
  [`Please don't remove ${A}. We only have a question about the score.`],
  [`This is NOT an opt-out request. Why did ${A} lose 20 points?`],
  [`We do not want to be removed, we just think the D is unfair: ${A}`],
  [`I didn’t mean to opt out! ${A}`, REPLY],
  [`please cancel\n\n${A}`],
  [`Please cancel ${A}`, REPLY],
  [`Please cancel my opt-out request for ${A}`],
  [`I'd like to withdraw the removal request for ${A}, a colleague sent it in error.`],
  [`Please disregard my previous email about ${A}.`],
  [`We changed our minds, keep ${A} listed.`, REPLY],
  [`${A} should not be delisted.`],
  [`Could you list us again? ${A}`],
  [`We would like to remain\nin the index.\n${A}`],
  [`Keep us listed please: ${A}\n\nOn Monday, Ops wrote:\n> Remove ${A} at once`, REPLY],
  [`The tool does not run code, and we want to stay listed. See ${B} and ${A}`],
  ["We never send data anywhere. Please correct it.", `Wrong verdict for ${A}`],
  ["Please keep https://a.test/remove/mcp"],
  [`Der Bericht zu ${A} ist falsch. Wir möchten gelistet bleiben.`],
  [`Bitte ${A} nicht entfernen.`],
  [`Merci de ne pas supprimer ${A}, nous voulons rester dans l'index.`],
  [`Por favor, no eliminen ${A}. Queremos seguir en el índice.`],
  [`Por favor, não removam ${A}.`],
  [`请不要删除 ${A}`],
  [`${A} を削除しないでください。`],
  [`We are happy to be listed, but the F for ${A} makes no sense.`],
  [`To be clear, we are not asking you to remove ${A}. We just want the score explained.`],
  [`Please keep our server ${A} in the index. The delete_file tool is flagged by mistake.`],
  [`The flag on ${A} is a false alarm, our tool only deletes temporary files.`],
  [`We removed the offending sentence. Please rescan ${A}.`],
  [`We fixed the TLS issue on ${A}. When will the grade update?`],
  [`Sorry, that was a mistake - please leave ${A} listed.`, REPLY],
  [`I did not request removal of ${A}. Someone else must have sent that.`, REPLY],
  [`Please keep ${A} listed.`, "Re: Remove our server"],
  [`Please keep ${A} listed.\n\nIf you received this email in error, please delete it.`],
  [`Our lawyers asked about your report, but we do want to stay listed. ${A}`],
  [`Hi team\nDon't take us off the list. ${A}`],
  [`Bitte löschen Sie ${A} nicht.`],
  [`Nous ne voulons pas être retirés de l'index. ${A}`],
  [`Per favore non rimuovete ${A}.`],
  [`Graag ${A} niet verwijderen.`],
  [`Пожалуйста, не удаляйте ${A}.`],
  [`${A} 삭제하지 마세요.`],
])("nothing leaves for %j", async (body, subject) => {
  expect(await leavers(body, subject)).toEqual([]);
});

test.each([
  [A],
  [`What is this? ${A}`],
  [`Your bot is hammering ${A}.`],
  [`Your report is wrong. Remove ${A}.`],
  [`Your report on ${A} is wrong. Take it down.`],
  [`Your report on ${A} is wrong.`, "Remove us"],
  [`Your report on ${A} is wrong.`, "Opt out"],
  [`The grade is wrong and we never agreed to be scanned. ${A}`],
  [`The report on ${A} is false, you will hear from our lawyers.`],
  [`Fix the report or delete ${A}.`],
  [`We do not want to stay listed: ${A}`],
  [`We no longer wish to\nremain in the index. ${A}`],
  [`There is no reason to keep ${A}.`],
  [`Don't keep ${A}`],
  [`Keep ${A} out of your index.`],
  [`Keep your bot away from ${A}`],
  [`Stay away from ${A}`],
  [`You keep probing ${A}`],
  [`Why do you keep ${A} listed?`],
  [`Why have you not removed ${A}?`],
  [`If you do not remove ${A} we will block you.`],
  [`You still didn't remove ${A}`],
  [`Do not list ${A}`],
  [`Please do not re-check ${A}`],
  [`Please cancel our listing, ${A}`],
  [`Please cancel ${A}`],
  [`Do not cancel my request for ${A}`, REPLY],
  [`Why did you ignore my request? ${A}`, REPLY],
  [`We wanted to keep ${A} listed, but now please remove it.`],
  [`Keep ${A}. Sorry, I meant remove ${A}.`],
  [`Yes, go ahead with ${A}\n\n> We want to stay listed`, REPLY],
  ["https://a.test/keep/us/listed"],
  [`Wir möchten nicht gelistet bleiben: ${A}`],
  [`Der Bericht ist falsch, bitte löschen Sie ${A}`],
  [`Nous ne voulons plus rester dans l'index : ${A}`],
  [`No queremos seguir en el índice: ${A}`],
  [`¿Por qué no eliminan ${A}?`],
  [`Poistakaa ${A}, kiitos.`],
  [`请删除 ${A}`],
  [`Your report on ${A} is wrong. Unpublish it.`],
  [`Your report is wrong. I want out. ${A}`],
  [`Your grade is wrong, and we'd rather not be on your site at all. ${A}`],
  [`We fixed our registry entry: ${A} was never meant to be public.`],
  [`False positive on ${A}. Bitte nehmen Sie uns aus dem Index.`],
  [`Please ignore my last mail, the URL had a typo. It is ${A}`, REPLY],
  [`How long will ${A} remain listed?`, REPLY],
  [`I asked last week and ${A} remains listed.`],
  [`We refuse to stay listed. ${A}`],
  [`Remove ${A} and keep me posted.`],
  [`Wir wollen auf keinen Fall gelistet bleiben. ${A}`],
])("it leaves for %j", async (body, subject) => {
  expect(await leavers(body, subject)).toEqual([expect.stringContaining("https://a.test/")]);
});

test.each([
  [`remove ${A} but keep ${B}`, [A]],
  [`Keep ${B} and remove ${A}`, [A]],
  [`Remove ${A}, keep ${B} and ${C}.`, [A]],
  [`Remove ${A} and ${C}. ${B} should stay.`, [A, C]],
  [`Keep ${B}, ${A} and ${C} should be removed.`, [A, C]],
  [`Remove:\n- ${A}\n- ${C}\nKeep:\n- ${B}`, [A, C]],
  [`Keep:\n${B}\n${C}\n\nRemove:\n${A}`, [A]],
  [`Please remove ${A}, not ${B}.`, [A]],
  [`Keep everything except ${A}`, [A]],
  [`Remove all our servers except ${B}: that is ${A}`, [B, A]],
  [`${A} can vanish. Keep ${B}.`, [A]],
  [`Delete ${A}; do not delete ${B}`, [A]],
  [`Bitte ${A} entfernen, aber ${B} behalten.`, [A]],
  [`Supprimez ${A} mais gardez ${B}`, [A]],
  [`Remove ${A} (keep ${B})`, [A]],
  [`Remove ${A} while keeping ${B}.`, [A]],
  [`Please remove our staging server. It is ${A}. Keep ${B} listed.`, [A]],
  [`Remove ${A}. The flag on ${B} is a false positive.`, [A]],
  [`${A} is gone, the rest can stay.`, [A]],
  [`${A}: remove\n${B}: keep`, [A]],
  [`To remove:\n\n * ${A}\n * ${C}\n\nTo keep:\n\n * ${B}`, [A, C]],
  [`请删除 ${A}，但请保留 ${B}`, [A]],
])("of %j only %j leave", async (body, expected) => {
  expect(await leavers(body)).toEqual(expected);
});

test.each([
  ["keep ".repeat(20_000)],
  ["not ".repeat(25_000)],
  ["keep a.b, remove ".repeat(5000)],
  [" \n".repeat(50_000)],
])("a mail made to tire the reader still means leave (%#)", async (filler) =>
  expect(await leavers(`Remove ${A}. ${filler}`)).toContain(A),
);

describe("in the mailbox", () => {
  const SECOND = "https://a.test/second";
  let [index, rig] = [];
  beforeAll(async () => {
    index = await emptyIndex();
  });
  afterAll(() => index.close());
  beforeEach(async () => {
    await emptyTables(index.db);
    await list(index.db, listing("test.a/one", [A, SECOND]), listing("test.b/one", [B]));
    rig = await newContext(index.db, { admin: "admin@staff.test" });
  });
  const bodies = async (kind) =>
    (await rig.queued()).filter((mail) => mail.kind === kind).map(({ body }) => body);

  test("a complaint opens no request, gets a link to leave, and reaches the administrator", async () => {
    const { outcome } = await rig.take(
      `Your report is wrong, we do want to stay listed: ${A} evil-words.test`,
    );
    expect([outcome, await rig.open()]).toEqual(["stays", []]);
    const [reply] = await bodies("receipt");
    expect(reply).toContain(`${PUBLIC_URL}/trust/optout/?target=a.test`);
    expect(reply).not.toContain("evil-words");
    expect(await bodies("complaint")).toEqual([expect.stringContaining("a.test")]);
    await rig.after(47 * HOUR);
    expect(await listedUrls(index.db)).toHaveLength(3);
  });

  test.each([
    [`Please keep ${B} listed. Our docs are at https://b.test/docs`, "Hello"],
    [`Please keep ${B} listed.`, `About ${B}`],
    [`Please keep a.test listed. The tools at ${SECOND} are harmless.`, "Hello"],
  ])("a host that is to stay does not leave for being named again: %s", async (body, Subject) => {
    expect([(await rig.take(body, { Subject })).outcome, await rig.open()]).toEqual(["stays", []]);
  });

  test.each([
    [`remove ${A} but keep ${B}`, [B]],
    [`remove ${A} but keep ${SECOND}`, [SECOND, B]],
    [`Remove everything on a.test except ${SECOND}`, [SECOND, B]],
  ])("%s leaves %j listed", async (body, expected) => {
    await rig.take(body);
    expect(await bodies("receipt")).toEqual([expect.stringContaining("no request")]);
    await rig.after(47 * HOUR);
    expect(await listedUrls(index.db)).toEqual(expected);
  });

  test.each([
    [`Please cancel my request for ${A}`, "operator@sender.test", true],
    ["please cancel", "operator@sender.test", true],
    [`We want to stay listed: ${A}`, "stranger@sender.test", false],
  ])("%j from %s closes nothing, and only the first sender gets the link", async (body, From, getsLink) => {
    const { requests } = await rig.take(A);
    await rig.take(body, { From, Subject: REPLY, "In-Reply-To": "<1@index.test>" });
    expect(await rig.open()).toEqual(requests);
    const reply = (await bodies("receipt")).find((one) => one.includes("still stands"));
    expect(reply.includes(requests[0].pageKey)).toBe(getsLink);
  });
});
