ALTER TABLE "ledger" ADD COLUMN "routed_model" text;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "fault" text;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "moved_from" text;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "moved_because" text;--> statement-breakpoint
CREATE INDEX "ledger_in_order" ON "ledger" USING btree ("serial");--> statement-breakpoint
CREATE INDEX "ledger_by_time" ON "ledger" USING btree ("created_at");