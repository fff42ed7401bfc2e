CREATE TABLE "chores" (
	"queue" text NOT NULL,
	"id" uuid NOT NULL,
	"wake_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"calls" integer DEFAULT 0 NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	CONSTRAINT "chores_queue_id_pk" PRIMARY KEY("queue","id")
);
--> statement-breakpoint
CREATE TABLE "backlogs" (
	"dispatch_id" uuid PRIMARY KEY NOT NULL,
	"labels" json NOT NULL,
	"limit" integer NOT NULL,
	"defaults" json NOT NULL,
	"status" json NOT NULL,
	"secret" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "breaks" (
	"id" uuid PRIMARY KEY NOT NULL,
	"repository" text NOT NULL,
	"issue" integer NOT NULL,
	"commit" text NOT NULL,
	"is_done" boolean DEFAULT false NOT NULL,
	"error" json
);
--> statement-breakpoint
CREATE TABLE "claims" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "claims_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"dispatch_id" uuid NOT NULL,
	"issue" integer NOT NULL,
	"commit" text NOT NULL,
	"content" text NOT NULL,
	"state" text NOT NULL,
	"child_id" uuid,
	"after" json NOT NULL,
	"needs_base" boolean NOT NULL,
	"ending" json,
	"stuck" json
);
--> statement-breakpoint
CREATE TABLE "follow_ups" (
	"pull_request_id" uuid NOT NULL,
	"commit" text NOT NULL,
	"cause" text NOT NULL,
	"dispatch_id" uuid NOT NULL,
	CONSTRAINT "follow_ups_pull_request_id_commit_cause_pk" PRIMARY KEY("pull_request_id","commit","cause")
);
--> statement-breakpoint
CREATE TABLE "forge_pauses" (
	"forge" text PRIMARY KEY NOT NULL,
	"until" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "forge_writes" (
	"serial" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "forge_writes_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"forge" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "proposals" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "proposals_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"goal_id" uuid NOT NULL,
	"dispatch_id" uuid NOT NULL,
	"state" text NOT NULL,
	"title" text NOT NULL,
	"body" text NOT NULL,
	"labels" json NOT NULL,
	"issue" json,
	"error" json,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "proposals_serial_unique" UNIQUE("serial")
);
--> statement-breakpoint
CREATE TABLE "pull_requests" (
	"id" uuid PRIMARY KEY NOT NULL,
	"child_id" uuid NOT NULL,
	"forge_repository" text NOT NULL,
	"branch" text NOT NULL,
	"lowers" uuid[] NOT NULL,
	"holds" json NOT NULL,
	"state" text NOT NULL,
	"link" json,
	"head" text,
	"merge_commit" text,
	"changed_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
DROP INDEX "publications_due";--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "base_commit" text;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "pull_request_id" uuid;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "cancel_cause" json;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "follows_up" uuid;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "forge_repository" text;--> statement-breakpoint
ALTER TABLE "goals" ADD COLUMN "serial" bigint NOT NULL GENERATED ALWAYS AS IDENTITY (sequence name "goals_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1);--> statement-breakpoint
ALTER TABLE "backlogs" ADD CONSTRAINT "backlogs_dispatch_id_dispatches_id_fk" FOREIGN KEY ("dispatch_id") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "claims" ADD CONSTRAINT "claims_dispatch_id_dispatches_id_fk" FOREIGN KEY ("dispatch_id") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "claims" ADD CONSTRAINT "claims_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "follow_ups" ADD CONSTRAINT "follow_ups_pull_request_id_pull_requests_id_fk" FOREIGN KEY ("pull_request_id") REFERENCES "public"."pull_requests"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "follow_ups" ADD CONSTRAINT "follow_ups_dispatch_id_dispatches_id_fk" FOREIGN KEY ("dispatch_id") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "proposals" ADD CONSTRAINT "proposals_goal_id_goals_id_fk" FOREIGN KEY ("goal_id") REFERENCES "public"."goals"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "proposals" ADD CONSTRAINT "proposals_dispatch_id_dispatches_id_fk" FOREIGN KEY ("dispatch_id") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "pull_requests" ADD CONSTRAINT "pull_requests_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "chores_due" ON "chores" USING btree ("wake_at");--> statement-breakpoint
CREATE INDEX "claims_by_dispatch" ON "claims" USING btree ("dispatch_id","state");--> statement-breakpoint
CREATE INDEX "claims_by_child" ON "claims" USING btree ("child_id");--> statement-breakpoint
CREATE INDEX "claims_by_commit" ON "claims" USING btree ("commit");--> statement-breakpoint
CREATE INDEX "forge_writes_by_time" ON "forge_writes" USING btree ("forge","at");--> statement-breakpoint
CREATE INDEX "proposals_by_goal" ON "proposals" USING btree ("goal_id");--> statement-breakpoint
CREATE INDEX "pull_requests_open" ON "pull_requests" USING btree ("forge_repository") WHERE "pull_requests"."state" = 'open';--> statement-breakpoint
CREATE INDEX "children_by_pull_request" ON "children" USING btree ("pull_request_id") WHERE "children"."pull_request_id" is not null;--> statement-breakpoint
INSERT INTO "chores" ("queue", "id", "wake_at", "failures") SELECT 'forge', "child_id", coalesce("wake_at", now()), "failures" FROM "publications" WHERE "state" = 'pending';--> statement-breakpoint
ALTER TABLE "publications" DROP COLUMN "failures";--> statement-breakpoint
ALTER TABLE "publications" DROP COLUMN "wake_at";--> statement-breakpoint
ALTER TABLE "goals" ADD CONSTRAINT "goals_serial_unique" UNIQUE("serial");