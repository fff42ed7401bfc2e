CREATE TABLE "landing_queues" (
	"id" uuid PRIMARY KEY NOT NULL,
	"key" text NOT NULL,
	"repository" text NOT NULL,
	"branch" text NOT NULL,
	"train" json,
	"pause" json,
	CONSTRAINT "landing_queues_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "landings" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "landings_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"queue_id" uuid NOT NULL,
	"state" text NOT NULL,
	"commit" text,
	"reason" text,
	"method" text NOT NULL,
	"work" json,
	"after" uuid[] NOT NULL,
	"is_named" boolean DEFAULT false NOT NULL,
	"needs_approval" boolean DEFAULT false NOT NULL,
	"repairs" integer DEFAULT 0 NOT NULL,
	"repair_id" uuid,
	"conflicts" json DEFAULT '[]'::json NOT NULL,
	"flaky" text,
	"ready_head" text,
	"look_at" timestamp (3) with time zone,
	"waits_on" text,
	"version" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "landing_id" uuid;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "lands" json;--> statement-breakpoint
ALTER TABLE "landing_queues" ADD CONSTRAINT "landing_queues_id_conversations_id_fk" FOREIGN KEY ("id") REFERENCES "public"."conversations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "landings" ADD CONSTRAINT "landings_id_children_id_fk" FOREIGN KEY ("id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "landings" ADD CONSTRAINT "landings_queue_id_landing_queues_id_fk" FOREIGN KEY ("queue_id") REFERENCES "public"."landing_queues"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "landings_in_queue" ON "landings" USING btree ("queue_id","state");--> statement-breakpoint
CREATE INDEX "children_by_landing" ON "children" USING btree ("landing_id") WHERE "children"."landing_id" is not null;