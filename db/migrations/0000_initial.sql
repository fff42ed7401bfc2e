CREATE SEQUENCE "public"."event_ids" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1;--> statement-breakpoint
CREATE TABLE "blobs" (
	"digest" text PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL,
	"stored_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "conversations" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "conversations_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"title" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "conversations_serial_unique" UNIQUE("serial")
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "messages_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"conversation_id" uuid NOT NULL,
	"role" text NOT NULL,
	"content" text NOT NULL,
	"state" text NOT NULL,
	"error" json,
	"cancel_requested" boolean DEFAULT false NOT NULL,
	"alive_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"child_id" uuid PRIMARY KEY NOT NULL,
	"digest" text NOT NULL,
	"manifest" json NOT NULL,
	"bundle" text NOT NULL,
	"conversation" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "computers" (
	"child_id" uuid PRIMARY KEY NOT NULL,
	"conversation_id" uuid NOT NULL,
	"state" text NOT NULL,
	"generation" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "hosts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "hosts_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"pool" text NOT NULL,
	"state" text NOT NULL,
	"slots" integer NOT NULL,
	"sandbox_problem" text,
	"seen_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "hosts_serial_unique" UNIQUE("serial")
);
--> statement-breakpoint
CREATE TABLE "installation" (
	"one" integer PRIMARY KEY DEFAULT 1 NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"listening_since" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"listening_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "installation_is_single" CHECK ("installation"."one" = 1)
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "leases_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"conversation_id" uuid NOT NULL,
	"dispatch_id" uuid NOT NULL,
	"child_id" uuid NOT NULL,
	"attempt_id" uuid NOT NULL,
	"generation" integer NOT NULL,
	"state" text NOT NULL,
	"pool" text NOT NULL,
	"holder" text DEFAULT 'host' NOT NULL,
	"host_id" uuid,
	"secret" text NOT NULL,
	"reports" integer DEFAULT 0 NOT NULL,
	"stop_reason" text,
	"outcome" json,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"released_at" timestamp (3) with time zone,
	CONSTRAINT "leases_generation" UNIQUE("child_id","generation")
);
--> statement-breakpoint
CREATE TABLE "attempts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"child_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"accepted" boolean,
	"error" json,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "attempts_number" UNIQUE("child_id","number")
);
--> statement-breakpoint
CREATE TABLE "budget_accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"ceiling" bigint NOT NULL,
	"held" bigint DEFAULT 0 NOT NULL,
	"spent" bigint DEFAULT 0 NOT NULL,
	"refused" bigint DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "children" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dispatch_id" uuid NOT NULL,
	"conversation_id" uuid NOT NULL,
	"parent_id" uuid,
	"position" integer NOT NULL,
	"task_id" text NOT NULL,
	"title" text NOT NULL,
	"profile" text NOT NULL,
	"priority" integer NOT NULL,
	"lanes" json NOT NULL,
	"issue" json,
	"state" text NOT NULL,
	"blocked_by" json,
	"attempt" integer DEFAULT 0 NOT NULL,
	"attempt_id" uuid,
	"lease_id" uuid,
	"host_losses" integer DEFAULT 0 NOT NULL,
	"feedback" json,
	"cancel_requested" boolean DEFAULT false NOT NULL,
	"result" json,
	"error" json,
	"wake_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"started_at" timestamp (3) with time zone,
	"finished_at" timestamp (3) with time zone,
	CONSTRAINT "children_position" UNIQUE("dispatch_id","position")
);
--> statement-breakpoint
CREATE TABLE "dependencies" (
	"child_id" uuid NOT NULL,
	"depends_on_id" uuid NOT NULL,
	CONSTRAINT "dependencies_child_id_depends_on_id_pk" PRIMARY KEY("child_id","depends_on_id")
);
--> statement-breakpoint
CREATE TABLE "dispatches" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "dispatches_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"conversation_id" uuid NOT NULL,
	"message_id" uuid NOT NULL,
	"idempotency_key" text NOT NULL,
	"request_digest" text NOT NULL,
	"snapshot_digest" text NOT NULL,
	"account_id" text NOT NULL,
	"goal_id" uuid,
	"resumes" uuid,
	"repository" text NOT NULL,
	"base_ref" text NOT NULL,
	"base_commit" text NOT NULL,
	"sandbox" text NOT NULL,
	"env" json NOT NULL,
	"concurrency" integer NOT NULL,
	"has_own_ceiling" boolean NOT NULL,
	"state" text NOT NULL,
	"sealed" boolean NOT NULL,
	"cancel_mode" text,
	"summarized_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"finished_at" timestamp (3) with time zone,
	CONSTRAINT "dispatches_serial_unique" UNIQUE("serial"),
	CONSTRAINT "dispatches_idempotency_key" UNIQUE("idempotency_key"),
	CONSTRAINT "dispatches_resumes_unique" UNIQUE("resumes")
);
--> statement-breakpoint
CREATE TABLE "goals" (
	"id" uuid PRIMARY KEY NOT NULL,
	"repository" text NOT NULL,
	"objective" text NOT NULL,
	"policy" json NOT NULL,
	"version" integer DEFAULT 1 NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tasks" (
	"child_id" uuid PRIMARY KEY NOT NULL,
	"task" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "intents" (
	"name" text PRIMARY KEY NOT NULL,
	"detail" json NOT NULL,
	"fence" integer NOT NULL,
	"deadline" timestamp (3) with time zone NOT NULL,
	"settled_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "publications" (
	"child_id" uuid PRIMARY KEY NOT NULL,
	"dispatch_id" uuid NOT NULL,
	"state" text NOT NULL,
	"pull_request" json,
	"error" json,
	"failures" integer DEFAULT 0 NOT NULL,
	"wake_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "journal" (
	"id" bigint PRIMARY KEY DEFAULT nextval('event_ids') NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"conversation_id" uuid NOT NULL,
	"dispatch_id" uuid,
	"child_id" uuid,
	"type" text NOT NULL,
	"data" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "output" (
	"id" bigint PRIMARY KEY DEFAULT nextval('event_ids') NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"conversation_id" uuid NOT NULL,
	"dispatch_id" uuid,
	"child_id" uuid,
	"type" text NOT NULL,
	"data" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "ledger" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "ledger_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"conversation_id" uuid,
	"message_id" uuid,
	"dispatch_id" uuid,
	"child_id" uuid,
	"attempt_id" uuid,
	"account_ids" text[] NOT NULL,
	"lane" text NOT NULL,
	"requested_model" text NOT NULL,
	"served_model" text,
	"outcome" text NOT NULL,
	"input_tokens" integer,
	"cached_input_tokens" integer,
	"output_tokens" integer,
	"reasoning_tokens" integer,
	"held" bigint NOT NULL,
	"cost" bigint,
	"estimated" boolean DEFAULT false NOT NULL,
	"alive_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "messages" ADD CONSTRAINT "messages_conversation_id_conversations_id_fk" FOREIGN KEY ("conversation_id") REFERENCES "public"."conversations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "checkpoints" ADD CONSTRAINT "checkpoints_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "checkpoints" ADD CONSTRAINT "checkpoints_bundle_blobs_digest_fk" FOREIGN KEY ("bundle") REFERENCES "public"."blobs"("digest") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "checkpoints" ADD CONSTRAINT "checkpoints_conversation_blobs_digest_fk" FOREIGN KEY ("conversation") REFERENCES "public"."blobs"("digest") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "computers" ADD CONSTRAINT "computers_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "leases" ADD CONSTRAINT "leases_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "leases" ADD CONSTRAINT "leases_attempt_id_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "public"."attempts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "leases" ADD CONSTRAINT "leases_host_id_hosts_id_fk" FOREIGN KEY ("host_id") REFERENCES "public"."hosts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "attempts" ADD CONSTRAINT "attempts_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "children" ADD CONSTRAINT "children_dispatch_id_dispatches_id_fk" FOREIGN KEY ("dispatch_id") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "children" ADD CONSTRAINT "children_parent_id_children_id_fk" FOREIGN KEY ("parent_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dependencies" ADD CONSTRAINT "dependencies_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dependencies" ADD CONSTRAINT "dependencies_depends_on_id_children_id_fk" FOREIGN KEY ("depends_on_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_conversation_id_conversations_id_fk" FOREIGN KEY ("conversation_id") REFERENCES "public"."conversations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_message_id_messages_id_fk" FOREIGN KEY ("message_id") REFERENCES "public"."messages"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_snapshot_digest_blobs_digest_fk" FOREIGN KEY ("snapshot_digest") REFERENCES "public"."blobs"("digest") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_account_id_budget_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."budget_accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_goal_id_goals_id_fk" FOREIGN KEY ("goal_id") REFERENCES "public"."goals"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_resumes_dispatches_id_fk" FOREIGN KEY ("resumes") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "publications" ADD CONSTRAINT "publications_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "messages_by_conversation" ON "messages" USING btree ("conversation_id","serial");--> statement-breakpoint
CREATE INDEX "messages_streaming" ON "messages" USING btree ("alive_at") WHERE "messages"."state" = 'streaming';--> statement-breakpoint
CREATE INDEX "checkpoints_by_bundle" ON "checkpoints" USING btree ("bundle");--> statement-breakpoint
CREATE INDEX "checkpoints_by_conversation" ON "checkpoints" USING btree ("conversation");--> statement-breakpoint
CREATE INDEX "computers_live" ON "computers" USING btree ("conversation_id") WHERE "computers"."state" <> 'destroyed';--> statement-breakpoint
CREATE UNIQUE INDEX "leases_one_live_per_child" ON "leases" USING btree ("child_id") WHERE "leases"."released_at" is null;--> statement-breakpoint
CREATE INDEX "leases_live" ON "leases" USING btree ("dispatch_id") WHERE "leases"."released_at" is null;--> statement-breakpoint
CREATE INDEX "children_by_state" ON "children" USING btree ("dispatch_id","state");--> statement-breakpoint
CREATE INDEX "children_due" ON "children" USING btree ("wake_at") WHERE "children"."wake_at" is not null;--> statement-breakpoint
CREATE INDEX "dispatches_open" ON "dispatches" USING btree ("serial") WHERE "dispatches"."summarized_at" is null;--> statement-breakpoint
CREATE INDEX "dispatches_by_snapshot" ON "dispatches" USING btree ("snapshot_digest");--> statement-breakpoint
CREATE INDEX "publications_by_state" ON "publications" USING btree ("dispatch_id","state");--> statement-breakpoint
CREATE INDEX "publications_due" ON "publications" USING btree ("wake_at") WHERE "publications"."wake_at" is not null;--> statement-breakpoint
CREATE INDEX "journal_by_conversation" ON "journal" USING btree ("conversation_id","id");--> statement-breakpoint
CREATE INDEX "journal_by_dispatch" ON "journal" USING btree ("dispatch_id","id");--> statement-breakpoint
CREATE INDEX "output_by_conversation" ON "output" USING btree ("conversation_id","id");--> statement-breakpoint
CREATE INDEX "output_by_dispatch" ON "output" USING btree ("dispatch_id","id");--> statement-breakpoint
CREATE INDEX "ledger_by_dispatch" ON "ledger" USING btree ("dispatch_id");--> statement-breakpoint
CREATE INDEX "ledger_by_child" ON "ledger" USING btree ("child_id","serial");--> statement-breakpoint
CREATE INDEX "ledger_by_message" ON "ledger" USING btree ("message_id") WHERE "ledger"."message_id" is not null;--> statement-breakpoint
CREATE INDEX "ledger_open" ON "ledger" USING btree ("alive_at") WHERE "ledger"."outcome" = 'open';