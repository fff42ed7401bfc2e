ALTER TABLE "machines" ADD COLUMN "join_digest" text;--> statement-breakpoint
ALTER TABLE "machines" ADD COLUMN "stall" json;--> statement-breakpoint
ALTER TABLE "machines" ADD COLUMN "awaited_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "regions" ADD COLUMN "needs" json;--> statement-breakpoint
ALTER TABLE "regions" DROP COLUMN "cpus";