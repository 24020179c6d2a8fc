import type { FormatCallback } from "html-to-text";

const HTML_LENGTH = 200_000;

/** Where mail programs put quotes and signatures. */
const NOT_THE_SENDERS_WORDS = [
  "blockquote[type=cite]",
  ".gmail_quote",
  ".gmail_signature",
  ".moz-signature",
  ".moz-cite-prefix",
  ".yahoo_quoted",
  ".protonmail_quote",
  ".protonmail_signature_block",
  "[id=Signature]",
  "[id=signature]",
  "[id=AppleMailSignature]",
  "img",
];

type Element = Parameters<FormatCallback>[0];

function labelOf({ data, children = [] }: Element, depth = 0): string {
  return data ?? (depth < 10 ? children.map((child) => labelOf(child, depth + 1)).join("") : "");
}

/** A link scanner replaces a link's target and leaves its label, so a label that is a URL comes first. */
const link: FormatCallback = (element, walk, builder) => {
  const href = String(element.attribs?.href ?? "");
  const label = labelOf(element).trim();
  const isItsOwnAddress = /^(?:https?:\/\/\S+|[\w-]+\.[\w.-]+(?:[:/]\S*)?)$/i.test(label);
  walk(element.children, builder);
  if (!isItsOwnAddress && /^https?:/i.test(href)) builder.addInline(` <${href}> `);
};

export async function textOfHtml(html: string): Promise<string> {
  const { convert } = await import("html-to-text");
  return convert(html.slice(0, HTML_LENGTH), {
    wordwrap: false,
    limits: { maxDepth: 100 },
    formatters: { link },
    selectors: [
      { selector: "a", format: "link" },
      ...["td", "th"].map((selector) => ({ selector, format: "block" })),
      ...NOT_THE_SENDERS_WORDS.map((selector) => ({ selector, format: "skip" })),
    ],
  });
}
