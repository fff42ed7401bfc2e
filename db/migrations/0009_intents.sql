ALTER TABLE "intents" DROP COLUMN "detail";--> statement-breakpoint
ALTER TABLE "intents" DROP COLUMN "settled_at";