CREATE TABLE "tool_versions" (
	"endpoint_id" text NOT NULL,
	"number" integer NOT NULL,
	"hash" text NOT NULL,
	"digest" text,
	"tool_count" integer,
	"bytes" integer,
	"first_seen_at" timestamp with time zone NOT NULL,
	"last_seen_at" timestamp with time zone NOT NULL,
	CONSTRAINT "tool_versions_endpoint_id_number_pk" PRIMARY KEY("endpoint_id","number")
);
--> statement-breakpoint
ALTER TABLE "tool_versions" ADD CONSTRAINT "tool_versions_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "public"."endpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "tool_versions_hash_index" ON "tool_versions" USING btree ("hash");--> statement-breakpoint
-- The timeline so far, from each change of tools, and from when the lists that those name were saved.
-- Facts are matched as text, since they may hold escapes that Postgres does not parse.
WITH changes AS (
	SELECT owner, id, at, substring(facts from '"oldHash":"(\w{16})"') AS old_hash,
		substring(facts from '"newHash":"(\w{16})"') AS new_hash
	FROM events WHERE kind = 'tools'
), lists AS (
	SELECT DISTINCT ON (owner, substr(key, 6, 16)) owner, substr(key, 6, 16) AS hash, key, used_at
	FROM text_uses WHERE key LIKE 'list:%' ORDER BY owner, substr(key, 6, 16), used_at DESC
), named AS (
	SELECT owner, old_hash AS hash FROM changes
	UNION SELECT owner, new_hash FROM changes
	UNION SELECT id, tools_hash FROM endpoints
), steps AS (
	-- A list is saved a moment before its event, which then stands for both.
	SELECT owner, hash, used_at AS at, 0 AS step, true AS was_read FROM named JOIN lists USING (owner, hash)
	WHERE NOT EXISTS (SELECT FROM changes c WHERE c.owner = named.owner AND c.new_hash = named.hash
		AND c.at BETWEEN used_at AND used_at + interval '1 minute')
	UNION ALL SELECT owner, old_hash, at, 1, false FROM changes
	UNION ALL SELECT owner, new_hash, at, 2, true FROM changes
	UNION ALL SELECT id, tools_hash, 'infinity', 3, false FROM endpoints
), turns AS (
	SELECT *, hash IS DISTINCT FROM lag(hash) OVER (PARTITION BY owner ORDER BY at, step) AS is_new
	FROM steps WHERE hash IS NOT NULL
), runs AS (
	SELECT *, count(*) FILTER (WHERE is_new) OVER (PARTITION BY owner ORDER BY at, step) AS number FROM turns
), versions AS (
	SELECT e.id, number, hash, min(CASE WHEN step = 3 THEN e.checked_at ELSE at END) AS first_seen_at,
		max(CASE WHEN was_read THEN at WHEN step = 3 AND e.state = 'live' THEN e.checked_at END) AS last_seen_at
	FROM runs JOIN endpoints e ON e.id = owner GROUP BY e.id, number, hash
)
INSERT INTO tool_versions (endpoint_id, number, hash, digest, tool_count, bytes, first_seen_at, last_seen_at)
SELECT v.id, v.number, v.hash, substr(l.key, 6), json_array_length(t.body::json),
	(SELECT sum((SELECT bytes FROM text_uses u WHERE u.owner = v.id AND u.key = member))
		FROM json_array_elements_text(t.body::json) member),
	v.first_seen_at, greatest(v.first_seen_at, v.last_seen_at)
FROM versions v LEFT JOIN lists l ON l.owner = v.id AND l.hash = v.hash LEFT JOIN texts t ON t.key = l.key
WHERE v.first_seen_at IS NOT NULL;
