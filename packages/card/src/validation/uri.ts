const SCHEME = /^[a-z][a-z\d+.-]*:(?=[^?#])/i;
const BRACKETED_HOST = /^\/\/?(?:([^/?#@[\]]*)@)?\[([^\]]*)\](?::\d*)?(?=[/?#]|$)/;
const FORBIDDEN = /[^\w.~!$&'()*+,;=:@/?%-]|%(?![\da-f]{2})/i;

function isIpLiteral(text: string): boolean {
  if (/^v[\da-f]+\.[\w.~!$&'()*+,;=:-]+$/i.test(text)) return true;
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]/`);
}

/** An absolute URI of RFC 3986. The URL parser would mend spaces and other characters that it forbids. */
export function isUri(text: string): boolean {
  const scheme = SCHEME.exec(text)?.[0];
  if (!scheme) return false;
  const rest = text.slice(scheme.length);
  const [authority = "", login = "", literal] = BRACKETED_HOST.exec(rest) ?? [];
  if (literal !== undefined && !isIpLiteral(literal)) return false;
  return !FORBIDDEN.test(`${login}/${rest.slice(authority.length).replace("#", "/")}`);
}
