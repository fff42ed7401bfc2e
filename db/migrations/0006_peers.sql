ALTER TABLE "tokens" ALTER COLUMN "pool" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "peer" text;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "expires_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "upload" text;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "returned" text;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "model" text;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "reasoning_effort" text;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "packet" json;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "capabilities" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "repositories" json;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "seen_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "attempts" ADD COLUMN "evidence" json;--> statement-breakpoint
ALTER TABLE "attempts" ADD COLUMN "span" json;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "terms" json DEFAULT '{"action":"implement","writeScopes":[],"capabilities":[]}'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "approved_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "for_peers" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "authors" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "stage" text DEFAULT 'work' NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "offer" json;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "defaults" json DEFAULT '{"setup":[],"validate":[]}'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "acceptance" text DEFAULT 'automatic' NOT NULL;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "coordinator" text;--> statement-breakpoint
CREATE UNIQUE INDEX "tokens_one_per_peer" ON "tokens" USING btree ("name") WHERE "tokens"."kind" = 'peer' and "tokens"."revoked_at" is null;