CREATE TABLE "operators" (
	"name" text PRIMARY KEY NOT NULL,
	"paused_until" timestamp with time zone DEFAULT 'epoch' NOT NULL,
	"limiting_hosts" text[] DEFAULT '{}' NOT NULL,
	"queued_at" timestamp with time zone,
	"last_was_new" boolean DEFAULT false NOT NULL,
	"new_since" timestamp with time zone,
	"oldest_attempt" timestamp with time zone,
	"oldest_backed_off" timestamp with time zone
);
--> statement-breakpoint
DROP INDEX "hosts_oldest_attempt_size_index";--> statement-breakpoint
DROP INDEX "hosts_oldest_attempt_index";--> statement-breakpoint
DROP INDEX "hosts_oldest_backed_off_index";--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "operator" text;--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "new_since" timestamp with time zone;--> statement-breakpoint
CREATE INDEX "operators_queued_at_index" ON "operators" USING btree ("queued_at") WHERE queued_at is not null;--> statement-breakpoint
CREATE INDEX "operators_new_since_index" ON "operators" USING btree ("new_since") WHERE queued_at is null and new_since is not null;--> statement-breakpoint
CREATE INDEX "operators_oldest_attempt_index" ON "operators" USING btree ("oldest_attempt") WHERE queued_at is null;--> statement-breakpoint
CREATE INDEX "operators_oldest_backed_off_index" ON "operators" USING btree ("oldest_backed_off") WHERE queued_at is null and oldest_backed_off is not null;--> statement-breakpoint
CREATE INDEX "hosts_operator_oldest_attempt_index" ON "hosts" USING btree ("operator","oldest_attempt");--> statement-breakpoint
CREATE INDEX "hosts_operator_new_since_index" ON "hosts" USING btree ("operator","new_since") WHERE new_since is not null;--> statement-breakpoint
CREATE INDEX "hosts_operator_oldest_backed_off_index" ON "hosts" USING btree ("operator","oldest_backed_off") WHERE oldest_backed_off is not null;--> statement-breakpoint
CREATE INDEX "hosts_size_index" ON "hosts" USING btree ("size") WHERE size >= 20;--> statement-breakpoint
-- Most operators have one host, so Postgres would plan to read and sort them all. Some have 20,000.
ALTER TABLE "hosts" ALTER COLUMN "operator" SET (n_distinct = 50);
