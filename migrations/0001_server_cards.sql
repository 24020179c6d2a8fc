CREATE TABLE "server_cards" (
	"endpoint_id" text PRIMARY KEY NOT NULL,
	"checked_at" timestamp with time zone NOT NULL,
	"card" text,
	"report" text NOT NULL,
	"failed" text[] NOT NULL,
	"passed" text[] NOT NULL
);
--> statement-breakpoint
ALTER TABLE "endpoints" ADD COLUMN "server_card" text;--> statement-breakpoint
ALTER TABLE "server_cards" ADD CONSTRAINT "server_cards_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "public"."endpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "opt_out_urls_host_index" ON "opt_out_urls" USING btree ("host");