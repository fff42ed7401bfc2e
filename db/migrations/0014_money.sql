ALTER TABLE "installation" ADD COLUMN "outages" json DEFAULT '{}'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "stop_message" text;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "refused" bigint;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "refused_until" timestamp (3) with time zone;--> statement-breakpoint
CREATE INDEX "children_ended" ON "children" USING btree ("dispatch_id","finished_at") WHERE "children"."state" in ('completed', 'failed');--> statement-breakpoint
UPDATE "leases" l SET "refused" = a."refused", "refused_until" = a."refused_until"
FROM "dispatches" d JOIN "budget_accounts" a ON a."id" = d."account_id"
WHERE d."id" = l."dispatch_id" AND d."finished_at" IS NULL AND l."stop_reason" = 'cost_ceiling' AND a."refused" > 0;--> statement-breakpoint
ALTER TABLE "budget_accounts" DROP COLUMN "refused";--> statement-breakpoint
ALTER TABLE "budget_accounts" DROP COLUMN "refused_until";