ALTER TABLE "installation" ADD COLUMN "outages" json DEFAULT '{}'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "stop_message" text;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "refused" bigint;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "refused_until" timestamp (3) with time zone;--> statement-breakpoint
CREATE INDEX "children_ended" ON "children" USING btree ("dispatch_id","finished_at") WHERE "children"."state" in ('completed', 'failed');--> statement-breakpoint
ALTER TABLE "budget_accounts" DROP COLUMN "refused";--> statement-breakpoint
ALTER TABLE "budget_accounts" DROP COLUMN "refused_until";