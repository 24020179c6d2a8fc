CREATE TABLE "operator_notes" (
	"endpoint_id" text PRIMARY KEY NOT NULL,
	"text" text NOT NULL,
	"proven_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "opt_out_requests" ADD COLUMN "look_result" text;--> statement-breakpoint
ALTER TABLE "opt_out_requests" ADD COLUMN "note" text;--> statement-breakpoint
ALTER TABLE "operator_notes" ADD CONSTRAINT "operator_notes_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "public"."endpoints"("id") ON DELETE cascade ON UPDATE no action;