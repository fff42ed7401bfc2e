CREATE TABLE "announcements" (
	"id" uuid PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"news" json NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "announcements_name_unique" UNIQUE("name")
);
--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "question" text;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "continues" uuid;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "cap_account_id" text;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "preceded_ms" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "question" json;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "already_done" json;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "proves" uuid;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "streak" json;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "paused_by" json;--> statement-breakpoint
ALTER TABLE "backlogs" ADD COLUMN "prove" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD CONSTRAINT "children_continues_unique" UNIQUE("continues");--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_proves_unique" UNIQUE("proves");--> statement-breakpoint
UPDATE "children" SET "continues" = "earlier"."id"
FROM "dispatches", "children" AS "earlier"
WHERE "dispatches"."id" = "children"."dispatch_id" AND "earlier"."dispatch_id" = "dispatches"."resumes"
  AND "earlier"."task_id" = "children"."task_id";
