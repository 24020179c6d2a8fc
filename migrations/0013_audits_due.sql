CREATE TABLE "audits_due" (
	"endpoint_id" text PRIMARY KEY NOT NULL,
	"token" uuid DEFAULT gen_random_uuid() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "listed_packages" (
	"name" text NOT NULL,
	"key" text NOT NULL,
	CONSTRAINT "listed_packages_name_key_pk" PRIMARY KEY("name","key")
);
--> statement-breakpoint
ALTER TABLE "audits_due" ADD CONSTRAINT "audits_due_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "public"."endpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "listed_packages" ADD CONSTRAINT "listed_packages_name_listings_name_fk" FOREIGN KEY ("name") REFERENCES "public"."listings"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "listed_packages_key_index" ON "listed_packages" USING btree ("key");--> statement-breakpoint
CREATE INDEX "package_advisories_checked_at_index" ON "package_advisories" USING btree ("checked_at");--> statement-breakpoint
CREATE INDEX "package_advisories_answered_index" ON "package_advisories" USING btree ("checked_at") WHERE answer <> 'null';