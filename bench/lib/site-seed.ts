import { TRANSPORTS } from "@mcp-trust/core";
import { CAPABILITIES, FLAG_KINDS } from "@mcp-trust/judge";
import { type Database, openDatabase } from "@mcp-trust/store";
import { sql } from "drizzle-orm";

export const SEEDED_DOMAIN = "seeded.localhost";
/** The operator of a twentieth of the copies, each on a host of its own. */
export const LARGEST_OPERATOR = `platform.${SEEDED_DOMAIN}`;
/** How many different words an endpoint's tool descriptions hold. */
const TOOL_WORDS = 40;

export const copyUrl = (at: number): string =>
  `https://host-${4 * at + 1}.${SEEDED_DOMAIN}/mcp/${4 * at + 1}`;

/** One of the values for copy `n`, whatever it has drawn for other columns. A repeated value is commoner. */
const drawn = (column: string, values: string): string =>
  `(array[${values}])[1 + abs(hashtext('${column}' || n) % cardinality(array[${values}]))]`;

/** A quarter are on gateways of 500, and a quarter with operators of five hosts. Most others stand alone. */
const COPIES = (copies: number): string => `
  create temporary table model as
    select e.*, record from endpoints e join records on endpoint_id = id where state = 'live' limit 1;
  create temporary table copies as
    select n, host, operator, url, left(encode(sha256(url::bytea), 'hex'), 20) as id,
      'localhost.seeded/s' || n as name, 'word' || md5(n::text) as word, state, state = 'live' as is_live,
      case state when 'live' then 100 - abs(hashint4(n) % 45) when 'auth_required' then 85 else 20 end as score,
      now() - abs(hashint4(-n) % 21600000) * interval '1ms' as probed_at
    from generate_series(1, ${copies}) n,
      concat(case when n % 4 = 0 then 'gateway-' || n / 2000 when n % 4 = 2 then 'team-' || n / 20
        when n % 20 = 3 then 'platform' else 'host-' || n end, '.${SEEDED_DOMAIN}') operator,
      concat(case when n % 4 = 2 or n % 20 = 3 then 'host-' || n || '.' end, operator) host,
      concat('https://', host, '/mcp/', n) url,
      concat(${drawn("state", "'live', 'live', 'live', 'auth_required', 'unreachable'")}) state;`;

/** The tenants of a gateway have the same tools, and so has a fiftieth of all copies. */
const ENDPOINTS = (isScheduled: boolean): string => `
  insert into hosts (name, operator, size, oldest_attempt)
    select host, operator, count(*), min(probed_at) filter (where ${isScheduled}) from copies group by 1, 2;
  insert into operators (name, oldest_attempt)
    select operator, min(probed_at) filter (where ${isScheduled}) from copies group by 1;
  insert into endpoints (id, url, host, names, probeable, state, score, grade, tools_hash, tool_count,
      capabilities, flags, transport, protocol_version, probe_ms, attempted_at, checked_at, graded_at, changed_at)
    select c.id, c.url, c.host, array[name], ${isScheduled}, c.state, c.score,
      (array['F', 'D', 'C', 'B', 'A'])[1 + width_bucket(c.score, array[60, 70, 80, 90])],
      case when is_live then left(encode(sha256(tools::bytea), 'hex'), length(tools_hash)) end,
      case when is_live then 1 + abs(hashtext(tools) % 60) end,
      case when is_live then ${drawn("capabilities", `'{}', '{}', '{${CAPABILITIES[0]}}', '{${CAPABILITIES[1]}}', '{${CAPABILITIES.slice(0, 3)}}'`)}::text[] end,
      case when is_live and n % 199 = 0 then '{${FLAG_KINDS[0]}}' else '{}' end::text[],
      ${drawn("transport", `transport, transport, transport, '${TRANSPORTS[1]}'`)},
      case when is_live then ${drawn("protocol", "protocol_version, protocol_version, '2025-03-26', '2024-11-05'")} end,
      200 + n % 900, probed_at, probed_at, probed_at, probed_at - n % 30 * interval '1 day'
    from copies c, model,
      concat(case when n % 4 = 0 then c.host when n % 50 = 1 then 'popular' else c.url end) tools;`;

/** Words with their place and weight, as the text of a `tsvector`. */
const weighted = (words: string, label: string): string => `replace(${words} || ' ', ' ', ':${label} ')`;

/**
 * What a search reads. Every copy has `record` in a tool's name and `seed` in its own, 5% have a `field…x` and
 * 0.2% a `subject…x` in their description, and 1% a `topic…x` in a tool's name.
 */
const SEARCH_ENTRIES = `
  create temporary table vocabularies as
    select first, string_agg('w' || (first * 31 + k * k) % 5003 || ':6B', ' ') as vocabulary
    from generate_series(0, 5002) first, generate_series(1, ${TOOL_WORDS}) k group by 1;
  insert into search_entries (endpoint_id, title, description, tool_names, listing_words, tool_words, is_stale)
    select id, word, 'A copy that is about ' || about, array['find_record', 'list_record', topic],
      concat(${weighted("'localhost seed s' || n || ' ' || word", "1A")},
        ${weighted("'a copi that is about ' || about", "2B")},
        ${weighted("translate(host, '.-', '  ') || ' mcp ' || n", "3C")},
        ${weighted("'s' || n || ' ' || word", "4D")})::tsvector,
      concat(${weighted("'find list record ' || topic", "5A")}, vocabulary)::tsvector, false
    from copies join vocabularies on first = n % 5003, concat('topic', n % 100, 'x') topic,
      concat('field', n % 20, 'x and subject', n % 499, 'x') about;`;

/** What reports, changes and an export read besides. */
const HISTORIES = `
  insert into records select c.id, replace(record, model.url, c.url) from copies c, model order by c.id;
  insert into daily_totals
    select id, current_date - ago, 4, 0, 0, 400, score
    from (select id, score from copies order by id) sorted, generate_series(0, 2) ago;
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

/** Loads with no foreign key checks, and builds the indexes afterwards, which is several times quicker. */
const inBulk = (inserts: string): string => `
  set local session_replication_role = replica;
  set local jit = off;
  set local work_mem = '128MB';
  set local maintenance_work_mem = '256MB';
  select set_config(name, 'lz4', true) from pg_settings
    where name = 'default_toast_compression' and 'lz4' = any(enumvals);
  create temporary table put_off as
    select indexname, indexdef from pg_indexes where schemaname = 'public' and indexdef not like '%UNIQUE%';
  do $$ declare name text; begin
    for name in select indexname from put_off loop execute format('drop index %I', name); end loop;
  end $$;
  ${inserts}
  do $$ declare statement text; begin
    for statement in select indexdef from put_off loop execute statement; end loop;
  end $$;
  discard temporary;`;

interface Seeding {
  withHistories?: boolean;
  /** Counts the copies as probed within the last 6 hours. Only for an index that is served and not crawled. */
  isScheduled?: boolean;
}

/**
 * Adds copies of one crawled endpoint, with varied hosts, grades, tools and words. Their listings are dated
 * ahead, so that an import does not take them for erased.
 */
export async function seedDatabase(
  { orm }: Database,
  copies: number,
  { withHistories = true, isScheduled = false }: Seeding = {},
): Promise<void> {
  const inserts = COPIES(copies) + ENDPOINTS(isScheduled) + SEARCH_ENTRIES + (withHistories ? HISTORIES : "");
  await orm.execute(sql.raw(inBulk(inserts)));
  await orm.execute(sql`vacuum analyze`);
}

export async function seed(databaseUrl: string, copies: number, seeding?: Seeding): Promise<void> {
  const db = await openDatabase({ databaseUrl, dataDir: "" });
  await seedDatabase(db, copies, seeding).finally(() => db.close());
}
