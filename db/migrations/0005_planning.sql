CREATE TABLE "decisions" (
	"serial" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "decisions_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"child_id" uuid NOT NULL,
	"rule" text NOT NULL,
	"reason" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "faults" json;--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "rests_until" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "delegations" json;--> statement-breakpoint
ALTER TABLE "attempts" ADD COLUMN "profile" text;--> statement-breakpoint
ALTER TABLE "attempts" ADD COLUMN "waited_ms" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "attempts" ADD COLUMN "ran_ms" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "attempts" ADD COLUMN "worked_ms" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "model" text;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "wish" json;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "is_deferred" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "avoid_host_id" uuid;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "wave" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "chain" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "level" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "dependencies" ADD COLUMN "kind" text DEFAULT 'start' NOT NULL;--> statement-breakpoint
ALTER TABLE "decisions" ADD CONSTRAINT "decisions_child_id_children_id_fk" FOREIGN KEY ("child_id") REFERENCES "public"."children"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "decisions_by_child" ON "decisions" USING btree ("child_id");--> statement-breakpoint
CREATE INDEX "attempts_by_time" ON "attempts" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "children_by_parent" ON "children" USING btree ("parent_id") WHERE "children"."parent_id" is not null;--> statement-breakpoint
CREATE INDEX "children_failed" ON "children" USING btree ("finished_at") WHERE "children"."state" = 'failed';--> statement-breakpoint
UPDATE "attempts" a SET "profile" = c."profile" FROM "children" c WHERE c."id" = a."child_id";--> statement-breakpoint
ALTER TABLE "attempts" ALTER COLUMN "profile" SET NOT NULL;--> statement-breakpoint
UPDATE "attempts" a SET "ran_ms" = sums."ran", "waited_ms" = sums."waited" FROM (
	SELECT l."attempt_id", coalesce(sum(extract(epoch FROM l."released_at" - l."created_at")), 0) * 1000 AS "ran",
		sum(greatest(0, extract(epoch FROM l."created_at" - greatest(
			c."created_at",
			(SELECT p."released_at" FROM "leases" p WHERE p."child_id" = l."child_id" AND p."generation" = l."generation" - 1),
			(SELECT max(n."finished_at") FROM "dependencies" d JOIN "children" n ON n."id" = d."depends_on_id" WHERE d."child_id" = l."child_id")
		)))) * 1000 AS "waited"
	FROM "leases" l JOIN "children" c ON c."id" = l."child_id" GROUP BY 1
) sums WHERE sums."attempt_id" = a."id";--> statement-breakpoint
WITH RECURSIVE "depths"("id", "wave") AS (
	SELECT "depends_on_id", 1 FROM "dependencies" d WHERE NOT EXISTS (SELECT 1 FROM "dependencies" WHERE "child_id" = d."depends_on_id")
	UNION SELECT d."child_id", "wave" + 1 FROM "depths" JOIN "dependencies" d ON d."depends_on_id" = "depths"."id"
)
UPDATE "children" c SET "wave" = deepest."wave" FROM (SELECT "id", max("wave") AS "wave" FROM "depths" GROUP BY 1) deepest WHERE deepest."id" = c."id";
