import { query } from "@mcp-trust/testkit/services";

export const SEEDED_DOMAIN = "seeded.localhost";

/**
 * Adds copies of one crawled endpoint, spread over hosts as in `hostOf`. They are never due, and
 * are dated ahead so that an import does not take them for erased.
 */
export async function seed(databaseUrl: string, copies: number): Promise<void> {
  await query(
    databaseUrl,
    `create temporary table model as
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
     insert into records select c.id, replace(record, model.url, c.url) from copies c, model;
     insert into daily_totals select id, current_date - ago, 4, 0, 0, 400, 100 from copies, generate_series(0, 2) ago;
     insert into listings
       select name, 'active', false, '', json_build_object('official', '{}'::json, 'endpointIds', array[id],
         'server', json_build_object('name', name, 'title', word, 'description', 'A copy', 'version', '1.0.0',
           'remotes', array[json_build_object('type', 'streamable-http', 'url', url)])), now() + interval '1 day'
       from copies;
     insert into listed_urls select name, id, 'streamable_http' from copies;
     insert into search_entries (endpoint_id, title, description, tool_names, listing_words, tool_words, is_stale)
       select id, word, 'A copy', array['find_records', 'list_records', 'topic' || n % 100 || 'x'],
         setweight(to_tsvector('simple', concat_ws(' ', 'localhost seed', 's' || n, word)), 'A')
           || setweight(to_tsvector('simple', 'a copi'), 'B')
           || setweight(to_tsvector('simple', concat_ws(' ', translate(host, '.-', '  '), 'mcp', n)), 'C'),
         setweight(to_tsvector('simple', concat_ws(' ', 'find list record', 'topic' || n % 100 || 'x')), 'A')
           || setweight(to_tsvector('simple', 'look up record that match the given filter and return them'), 'B'),
         false
       from copies;
     insert into events (at, kind, severity, owner, host, url, names, group_key, sentence, facts, changes,
         is_abridged, diff_bytes)
       select now(), 'gating', 'breaking', id, host, url, array[name], md5(host), '"It now asks for sign-in"',
         '{}', '[]', false, 0
       from copies where n % 25 = 0;`,
  );
  await query(databaseUrl, "vacuum analyze");
}
