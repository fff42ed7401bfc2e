CREATE TABLE "steering" (
	"id" uuid NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "steering_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"child_id" uuid NOT NULL,
	"content" text NOT NULL,
	CONSTRAINT "steering_child_id_id_pk" PRIMARY KEY("child_id","id")
);
--> statement-breakpoint
ALTER TABLE "budget_accounts" ADD COLUMN "refused_until" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "budget_per_minute" real;--> statement-breakpoint
ALTER TABLE "steering" ADD CONSTRAINT "steering_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "dispatches_by_conversation" ON "dispatches" USING btree ("conversation_id");