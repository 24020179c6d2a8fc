ALTER TABLE "endpoints" ADD COLUMN "capabilities" text[];--> statement-breakpoint
ALTER TABLE "events" ADD COLUMN "capabilities" text[];--> statement-breakpoint
CREATE INDEX "events_capabilities_index" ON "events" USING gin ("capabilities");