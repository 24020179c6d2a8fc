CREATE INDEX "endpoints_changed_at_index" ON "endpoints" USING btree ("changed_at") WHERE left_at is not null;--> statement-breakpoint
CREATE INDEX "hosts_reversed_name_index" ON "hosts" USING btree (left(reverse('.' || name), 300) collate "C");--> statement-breakpoint
CREATE INDEX "search_entries_purpose_index" ON "search_entries" USING gin (ts_filter(listing_words, '{a,b}')) WITH (gin_pending_list_limit=256);--> statement-breakpoint
CREATE INDEX "search_entries_name_index" ON "search_entries" USING gin (ts_filter(listing_words, '{a}')) WITH (gin_pending_list_limit=256);--> statement-breakpoint
CREATE INDEX "search_entries_whole_name_index" ON "search_entries" USING gin (ts_filter(listing_words, '{d}')) WITH (gin_pending_list_limit=256);