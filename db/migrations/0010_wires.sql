ALTER TABLE "children" ADD COLUMN "wire" text;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "wire" text DEFAULT 'chat' NOT NULL;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "cache_write_tokens" bigint;