import { query } from "@mcp-trust/testkit/services";

export const SEEDED_DOMAIN = "seeded.localhost";
/** How many different words an endpoint's tool descriptions hold. */
const TOOL_WORDS = 40;

export const copyUrl = (at: number): string =>
  `https://host-${4 * at + 1}.${SEEDED_DOMAIN}/mcp/${4 * at + 1}`;

const vector = (text: string, weight: string): string =>
  `setweight(to_tsvector('simple', ${text}), '${weight}')`;

/** What a search reads. */
const listed = (copies: number): string => `
  create temporary table model as
    select e.*, record from endpoints e join records on endpoint_id = id where state = 'live' limit 1;
  create temporary table copies as
    select n, host, url, left(encode(sha256(url::bytea), 'hex'), 20) as id, 'localhost.seeded/s' || n as name,
      'word' || md5(n::text) as word
    from generate_series(1, ${copies}) n,
      concat(case when n % 4 = 0 then 'gateway-' || n / 2000 else 'host-' || n end, '.${SEEDED_DOMAIN}') host,
      concat('https://', host, '/mcp/', n) url;

  insert into hosts (name, size) select host, count(*) from copies group by host;
  insert into endpoints (id, url, host, names, state, score, grade, tools_hash, tool_count, transport,
      protocol_version, attempted_at, checked_at, graded_at)
    select c.id, c.url, c.host, array[name], (array['live', 'auth_required', 'unreachable'])[1 + n % 3],
      (array[100, 85, 20])[1 + n % 3], (array['A', 'B', 'F'])[1 + n % 3], tools_hash, tool_count, transport,
      protocol_version, now(), now(), now()
    from copies c, model;
  insert into search_entries (endpoint_id, title, description, tool_names, listing_words, tool_words, is_stale)
    select id, word, description, array['find_record', 'list_record', topic],
      ${vector("'localhost seed s' || n || ' ' || word", "A")} || ${vector("description", "B")}
        || ${vector("translate(host, '.-', '  ') || ' mcp ' || n", "C")},
      ${vector("'find list record ' || topic", "A")} || ${vector("vocabulary", "B")}, false
    from copies, concat('topic', n % 100, 'x') topic,
      concat('A copy that is about field', n % 20, 'x and subject', n % 499, 'x') description,
      lateral (select string_agg('w' || (n * 31 + k * k) % 5003, ' ') as vocabulary
        from generate_series(1, ${TOOL_WORDS}) k) words;`;

/** What reports, changes and an export read besides. */
const HISTORIES = `
  insert into records select c.id, replace(record, model.url, c.url) from copies c, model;
  insert into daily_totals select id, current_date - ago, 4, 0, 0, 400, 100 from copies, generate_series(0, 2) ago;
  insert into listings
    select name, 'active', false, '', json_build_object('official', '{}'::json, 'endpointIds', array[id],
      'server', json_build_object('name', name, 'title', word, 'description', 'A copy', 'version', '1.0.0',
        'remotes', array[json_build_object('type', 'streamable-http', 'url', url)])), now() + interval '1 day'
    from copies;
  insert into listed_urls select name, id, 'streamable_http' from copies;
  insert into events (at, kind, severity, owner, host, url, names, group_key, sentence, facts, changes,
      is_abridged, diff_bytes)
    select now(), 'gating', 'breaking', id, host, url, array[name], md5(host), '"It now asks for sign-in"',
      '{}', '[]', false, 0
    from copies where n % 25 = 0;`;

/**
 * Adds copies of one crawled endpoint, spread over hosts as in `hostOf`. They are never due, and
 * are dated ahead so that an import does not take them for erased.
 */
export async function seed(
  databaseUrl: string,
  copies: number,
  { withHistories = true } = {},
): Promise<void> {
  await query(databaseUrl, listed(copies) + (withHistories ? HISTORIES : ""));
  await query(databaseUrl, "vacuum analyze");
}
