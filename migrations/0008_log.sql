CREATE TABLE "first_sights" (
	"owner" text NOT NULL,
	"kind" text NOT NULL,
	"digest" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"host" text NOT NULL,
	"endpoint_id" text,
	"url" text NOT NULL,
	"entry" bigint,
	"salt" text,
	"late" boolean DEFAULT false NOT NULL,
	CONSTRAINT "first_sights_owner_kind_digest_pk" PRIMARY KEY("owner","kind","digest")
);
--> statement-breakpoint
CREATE TABLE "log_entries" (
	"position" bigint PRIMARY KEY NOT NULL,
	"entry" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "log_hashes" (
	"level" smallint NOT NULL,
	"position" bigint NOT NULL,
	"hash" "bytea" NOT NULL,
	CONSTRAINT "log_hashes_level_position_pk" PRIMARY KEY("level","position")
);
--> statement-breakpoint
ALTER TABLE "events" ADD COLUMN "seal" text;--> statement-breakpoint
ALTER TABLE "events" ADD COLUMN "corrected_from" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "first_sights" ADD CONSTRAINT "first_sights_host_hosts_name_fk" FOREIGN KEY ("host") REFERENCES "public"."hosts"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "first_sights" ADD CONSTRAINT "first_sights_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "public"."endpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "first_sights_entry_index" ON "first_sights" USING btree ("entry");--> statement-breakpoint
CREATE INDEX "first_sights_host_index" ON "first_sights" USING btree ("host");--> statement-breakpoint
CREATE INDEX "first_sights_endpoint_id_index" ON "first_sights" USING btree ("endpoint_id") WHERE endpoint_id is not null;--> statement-breakpoint
CREATE INDEX "events_id_index" ON "events" USING btree ("id") WHERE seal is null;--> statement-breakpoint
-- The lists and agent cards that are still kept, each dated when its owner last changed to it.
INSERT INTO "first_sights" ("owner", "kind", "digest", "at", "host", "endpoint_id", "url")
SELECT u."owner", 'tools', substr(u."key", 6), u."used_at", e."host", e."id", e."url"
FROM "text_uses" u JOIN "endpoints" e ON e."id" = u."owner" WHERE u."key" LIKE 'list:%'
UNION ALL
SELECT u."owner", 'agent_card', u."key", u."used_at", a."host", NULL, a."card_url"
FROM "text_uses" u JOIN "agents" a ON u."owner" = 'a2a:' || a."host";
