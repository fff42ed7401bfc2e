CREATE TABLE "acts" (
	"serial" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "acts_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"dispatch_id" uuid NOT NULL,
	"child_id" uuid,
	"did" text NOT NULL,
	"by" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "commands" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "commands_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"key" text NOT NULL,
	"lookout_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"comment_id" text,
	"author" text NOT NULL,
	"verb" text NOT NULL,
	"text" text NOT NULL,
	"state" text NOT NULL,
	"child_id" uuid,
	"is_steered" boolean DEFAULT false NOT NULL,
	"reply" text,
	CONSTRAINT "commands_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "lookouts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"forge_repository" text NOT NULL,
	"repository" text NOT NULL,
	"read_until" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "lookouts_forgeRepository_unique" UNIQUE("forge_repository")
);
--> statement-breakpoint
CREATE TABLE "watches" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "watches_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"key" text NOT NULL,
	"forge_repository" text NOT NULL,
	"request" json NOT NULL,
	"ceiling" bigint NOT NULL,
	"hours" text,
	"is_configured" boolean NOT NULL,
	"by" text NOT NULL,
	"error" json,
	"started_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"stopped_at" timestamp (3) with time zone,
	CONSTRAINT "watches_serial_unique" UNIQUE("serial"),
	CONSTRAINT "watches_key_unique" UNIQUE("key")
);
--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "is_read_only" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "root_id" uuid;--> statement-breakpoint
UPDATE "dispatches" SET "root_id" = "account_id"::uuid;--> statement-breakpoint
ALTER TABLE "dispatches" ALTER COLUMN "root_id" SET NOT NULL;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "watch_id" uuid;--> statement-breakpoint
ALTER TABLE "claims" ADD COLUMN "vouched" text;--> statement-breakpoint
ALTER TABLE "pull_requests" ADD COLUMN "version" text;--> statement-breakpoint
ALTER TABLE "pull_requests" ADD COLUMN "clean_with" text;--> statement-breakpoint
ALTER TABLE "commands" ADD CONSTRAINT "commands_lookout_id_lookouts_id_fk" FOREIGN KEY ("lookout_id") REFERENCES "public"."lookouts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "acts_by_subject" ON "acts" USING btree (coalesce("child_id", "dispatch_id"));--> statement-breakpoint
CREATE INDEX "acts_by_time" ON "acts" USING btree ("at");--> statement-breakpoint
CREATE INDEX "commands_open" ON "commands" USING btree ("lookout_id","number") WHERE "commands"."state" <> 'done';--> statement-breakpoint
CREATE UNIQUE INDEX "tokens_one_per_user" ON "tokens" USING btree ("name") WHERE "tokens"."kind" = 'user' and "tokens"."revoked_at" is null;--> statement-breakpoint
CREATE INDEX "dispatches_by_root" ON "dispatches" USING btree ("root_id");--> statement-breakpoint
CREATE INDEX "dispatches_by_watch" ON "dispatches" USING btree ("watch_id","serial") WHERE "dispatches"."watch_id" is not null;--> statement-breakpoint
CREATE INDEX "claims_by_issue" ON "claims" USING btree ("issue");