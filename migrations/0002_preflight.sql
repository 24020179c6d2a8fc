CREATE TABLE "preflight_counts" (
	"key" text PRIMARY KEY NOT NULL,
	"count" integer NOT NULL,
	"ends_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "preflight_pins" (
	"key" text PRIMARY KEY NOT NULL,
	"pin" text NOT NULL,
	"seen_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE INDEX "preflight_pins_seen_at_index" ON "preflight_pins" USING btree ("seen_at");