CREATE TABLE "prunings" (
	"dispatch_id" uuid NOT NULL,
	"part" text NOT NULL,
	CONSTRAINT "prunings_dispatch_id_part_pk" PRIMARY KEY("dispatch_id","part")
);
--> statement-breakpoint
ALTER TABLE "ledger" ALTER COLUMN "input_tokens" SET DATA TYPE bigint;--> statement-breakpoint
ALTER TABLE "ledger" ALTER COLUMN "cached_input_tokens" SET DATA TYPE bigint;--> statement-breakpoint
ALTER TABLE "ledger" ALTER COLUMN "output_tokens" SET DATA TYPE bigint;--> statement-breakpoint
ALTER TABLE "ledger" ALTER COLUMN "reasoning_tokens" SET DATA TYPE bigint;--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "vitals" json;--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "shortage" json;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "folded" integer;--> statement-breakpoint
CREATE INDEX "children_in_line" ON "children" USING btree ("dispatch_id","is_deferred","priority" DESC NULLS FIRST,"chain" DESC NULLS FIRST,("attempt" = 0),"position") WHERE "children"."state" in ('queued', 'quota-blocked');--> statement-breakpoint
CREATE INDEX "dispatches_by_account" ON "dispatches" USING btree ("account_id");