ALTER TABLE "chores" RENAME TO "sync_jobs";--> statement-breakpoint
ALTER TABLE "sync_jobs" RENAME CONSTRAINT "chores_queue_id_pk" TO "sync_jobs_queue_id_pk";--> statement-breakpoint
ALTER INDEX "chores_due" RENAME TO "sync_jobs_due";--> statement-breakpoint
ALTER TABLE "stretches" RENAME TO "billing_intervals";--> statement-breakpoint
ALTER SEQUENCE "stretches_serial_seq" RENAME TO "billing_intervals_serial_seq";--> statement-breakpoint
ALTER TABLE "billing_intervals" RENAME CONSTRAINT "stretches_pkey" TO "billing_intervals_pkey";--> statement-breakpoint
ALTER TABLE "billing_intervals" RENAME CONSTRAINT "stretches_machine_id_machines_id_fk" TO "billing_intervals_machine_id_machines_id_fk";--> statement-breakpoint
ALTER TABLE "billing_intervals" RENAME CONSTRAINT "stretches_dispatch_id_dispatches_id_fk" TO "billing_intervals_dispatch_id_dispatches_id_fk";--> statement-breakpoint
ALTER INDEX "stretches_by_dispatch" RENAME TO "billing_intervals_by_dispatch";--> statement-breakpoint
ALTER INDEX "stretches_by_machine" RENAME TO "billing_intervals_by_machine";--> statement-breakpoint
ALTER INDEX "stretches_one_open" RENAME TO "billing_intervals_one_open";--> statement-breakpoint
ALTER TABLE "pull_requests" RENAME COLUMN "lowers" TO "base_pulls";--> statement-breakpoint
ALTER TABLE "leases" DROP COLUMN "holder";--> statement-breakpoint
ALTER TABLE "children" RENAME COLUMN "wish" TO "profile_request";--> statement-breakpoint
ALTER TABLE "children" RENAME COLUMN "offer" TO "pending_result";--> statement-breakpoint
ALTER TABLE "children" RENAME COLUMN "stage" TO "mode";--> statement-breakpoint
-- Postgres's JSON operators refuse a document with a NUL or half a surrogate pair, as a command's output may have.
CREATE FUNCTION pg_temp.readable(document json) RETURNS json LANGUAGE sql IMMUTABLE
  AS $$ SELECT regexp_replace(document::text, '\\u[0-9a-fA-F]{4}', '\\u0020', 'g')::json $$;--> statement-breakpoint
CREATE FUNCTION pg_temp.phase_of(state text, blocker json) RETURNS text LANGUAGE sql IMMUTABLE
  AS $$ SELECT CASE
    WHEN state <> 'queued' THEN state
    WHEN blocker ->> 'code' = 'needs_input' THEN 'needs-answer'
    WHEN blocker ->> 'resource' = 'acceptance' THEN 'needs-acceptance'
    WHEN blocker ->> 'code' = 'needs_approval' THEN 'needs-approval'
    WHEN blocker ->> 'resource' IN ('peer', 'no_peer') THEN 'needs-peer'
    ELSE state END $$;--> statement-breakpoint
UPDATE "children" SET "mode" = CASE
  WHEN "mode" = 'check' OR pg_temp.readable("terms") ->> 'action' = 'verify' THEN 'validate' ELSE 'work' END
WHERE "mode" <> 'work';--> statement-breakpoint
-- A resumed child has its question before admission has said that it waits for the answer.
WITH "asking" AS (
  UPDATE "children" SET "blocked_by" = json_build_object('code', 'needs_input', 'resource', null, 'scope', null,
    'limit', null, 'used', null, 'needed', null, 'retryAt', null, 'message', "question" -> 'text')
  WHERE "state" = 'queued' AND "question" IS NOT NULL
    AND pg_temp.readable("blocked_by") ->> 'code' IS DISTINCT FROM 'needs_input'
  RETURNING *
)
INSERT INTO "journal" ("at", "conversation_id", "dispatch_id", "child_id", "type", "data")
SELECT now(), "conversation_id", "dispatch_id", "id", 'child.changed', json_build_object('state', "state", 'blockedBy', "blocked_by")
FROM "asking";--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "phase" text;--> statement-breakpoint
UPDATE "children" SET "phase" = pg_temp.phase_of("state", pg_temp.readable("blocked_by"));--> statement-breakpoint
ALTER TABLE "children" ALTER COLUMN "phase" SET NOT NULL;--> statement-breakpoint
UPDATE "journal" SET "data" = (
  '{"phase":"' || pg_temp.phase_of("facts" ->> 'state', "facts" -> 'blockedBy') || '",' || substr("data"::text, 2))::json
FROM (
  SELECT "id", pg_temp.readable("data") AS "facts" FROM "journal" WHERE "type" IN ('child.created', 'child.changed') OFFSET 0
) "event"
WHERE "journal"."id" = "event"."id" AND "facts" ->> 'state' IS NOT NULL;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "origin" text;--> statement-breakpoint
ALTER TABLE "dispatches" ADD COLUMN "origin_id" uuid;--> statement-breakpoint
UPDATE "dispatches" SET "origin" = 'retry', "origin_id" = "earlier"."dispatch_id"
FROM "children" JOIN "children" "earlier" ON "earlier"."id" = "children"."continues"
WHERE "children"."dispatch_id" = "dispatches"."id";--> statement-breakpoint
UPDATE "dispatches" SET "origin" = 'resume', "origin_id" = "resumes" WHERE "resumes" IS NOT NULL;--> statement-breakpoint
UPDATE "dispatches" SET "origin" = 'proof', "origin_id" = "proves" WHERE "proves" IS NOT NULL;--> statement-breakpoint
UPDATE "dispatches" SET "origin" = 'follow-up', "origin_id" = "children"."dispatch_id"
FROM "children" WHERE "children"."id" = "follows_up" AND "origin" IS NULL;--> statement-breakpoint
ALTER TABLE "dispatches" DROP COLUMN "resumes";--> statement-breakpoint
ALTER TABLE "dispatches" DROP COLUMN "proves";--> statement-breakpoint
ALTER TABLE "dispatches" ADD CONSTRAINT "dispatches_origin_id_dispatches_id_fk" FOREIGN KEY ("origin_id") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "dispatches_by_origin" ON "dispatches" USING btree ("origin_id");--> statement-breakpoint
CREATE UNIQUE INDEX "dispatches_once" ON "dispatches" USING btree ("origin","origin_id") WHERE "dispatches"."origin" in ('resume', 'proof');--> statement-breakpoint
-- Each follow-up had a task ceiling of its own. What it spent there now counts against that of the task.
WITH "strays" AS (
  SELECT "children"."cap_account_id" AS "id", "first"."cap_account_id" AS "task_id"
  FROM "dispatches" JOIN "children" ON "children"."dispatch_id" = "dispatches"."id"
    JOIN "children" "first" ON "first"."id" = "dispatches"."follows_up"
  WHERE "origin" = 'follow-up' AND "children"."cap_account_id" = 'task ' || "children"."id" AND "first"."cap_account_id" IS NOT NULL
), "moved" AS (
  UPDATE "children" SET "cap_account_id" = "stray"."task_id" FROM "strays" "stray" WHERE "cap_account_id" = "stray"."id"
)
UPDATE "budget_accounts" SET "spent" = "spent" + "more"
FROM (SELECT "task_id", sum("spent" + "held") AS "more" FROM "strays" JOIN "budget_accounts" USING ("id") GROUP BY 1) "sums"
WHERE "budget_accounts"."id" = "sums"."task_id";
