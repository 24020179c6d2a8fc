ALTER TABLE "endpoints" ADD COLUMN "waited_ms" real;--> statement-breakpoint
ALTER TABLE "endpoints" ADD COLUMN "waited_as_changed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "endpoints" ADD COLUMN "drifted_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "endpoints" ADD COLUMN "grace_days" smallint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "oldest_changed" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "operators" ADD COLUMN "oldest_changed" timestamp with time zone;--> statement-breakpoint
CREATE INDEX "endpoints_host_attempted_at_index" ON "endpoints" USING btree ("host","attempted_at") WHERE probeable and not backed_off and attempted_at - drifted_at < interval '7 days';--> statement-breakpoint
CREATE INDEX "hosts_operator_oldest_changed_index" ON "hosts" USING btree ("operator","oldest_changed") WHERE oldest_changed is not null;--> statement-breakpoint
CREATE INDEX "operators_oldest_changed_index" ON "operators" USING btree ("oldest_changed") WHERE oldest_changed is not null;--> statement-breakpoint
CREATE INDEX "operators_queued_new_index" ON "operators" USING btree ("queued_at") WHERE queued_at is not null and new_since is not null;--> statement-breakpoint
CREATE INDEX "operators_queued_attempt_index" ON "operators" USING btree ("oldest_attempt") WHERE queued_at is not null;--> statement-breakpoint
CREATE INDEX "operators_queued_backed_off_index" ON "operators" USING btree ("oldest_backed_off") WHERE queued_at is not null and oldest_backed_off is not null;--> statement-breakpoint
UPDATE "endpoints" SET "drifted_at" = drift.at FROM (
	SELECT "owner", max("at") AS at FROM "events"
	WHERE "kind" IN ('tools', 'instructions', 'metadata', 'server_card', 'gating', 'authorization_server', 'payment')
		AND "severity" <> 'cosmetic' AND "facts" !~ '"(unstable|alternating|reverted)":true'
	GROUP BY 1
) drift WHERE "id" = drift.owner AND "attempted_at" - drift.at < interval '7 days';--> statement-breakpoint
UPDATE "hosts" SET "oldest_changed" = changed.at FROM (
	SELECT "host", min("attempted_at") AS at FROM "endpoints"
	WHERE "probeable" AND NOT "backed_off" AND "drifted_at" IS NOT NULL GROUP BY 1
) changed WHERE "name" = changed.host;--> statement-breakpoint
UPDATE "operators" SET "oldest_changed" = changed.at FROM (
	SELECT "operator", min("oldest_changed") AS at FROM "hosts" WHERE "oldest_changed" IS NOT NULL GROUP BY 1
) changed WHERE "name" = changed.operator;
