CREATE TABLE "machines" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "machines_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"pool" json NOT NULL,
	"zone" text NOT NULL,
	"needs" json NOT NULL,
	"state" text NOT NULL,
	"request_id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"operation" text,
	"secret" text NOT NULL,
	"host_id" uuid,
	"retiring" json,
	"error" json,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"confirmed_at" timestamp (3) with time zone,
	"retiring_at" timestamp (3) with time zone,
	"gone_at" timestamp (3) with time zone,
	CONSTRAINT "machines_serial_unique" UNIQUE("serial")
);
--> statement-breakpoint
CREATE TABLE "regions" (
	"pool" text NOT NULL,
	"region" text NOT NULL,
	"digest" text NOT NULL,
	"cpus" integer,
	"quotas" json NOT NULL,
	"read_at" timestamp (3) with time zone,
	"tried_at" timestamp (3) with time zone,
	"problem" json,
	"block" json,
	"blocked_until" timestamp (3) with time zone,
	"strikes" integer DEFAULT 0 NOT NULL,
	CONSTRAINT "regions_pool_region_pk" PRIMARY KEY("pool","region")
);
--> statement-breakpoint
CREATE TABLE "stretches" (
	"serial" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "stretches_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"machine_id" uuid NOT NULL,
	"dispatch_id" uuid NOT NULL,
	"account_id" text NOT NULL,
	"day_id" text NOT NULL,
	"from" timestamp (3) with time zone NOT NULL,
	"held" bigint NOT NULL,
	"cost" bigint
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" uuid PRIMARY KEY NOT NULL,
	"serial" bigint GENERATED ALWAYS AS IDENTITY (sequence name "tokens_serial_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"pool" text NOT NULL,
	"digest" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"revoked_at" timestamp (3) with time zone,
	CONSTRAINT "tokens_serial_unique" UNIQUE("serial"),
	CONSTRAINT "tokens_digest_unique" UNIQUE("digest")
);
--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "capabilities" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "credential_id" uuid;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "machine_id" uuid;--> statement-breakpoint
ALTER TABLE "budget_accounts" ADD COLUMN "reserved" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "stretches" ADD CONSTRAINT "stretches_machine_id_machines_id_fk" FOREIGN KEY ("machine_id") REFERENCES "public"."machines"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "stretches" ADD CONSTRAINT "stretches_dispatch_id_dispatches_id_fk" FOREIGN KEY ("dispatch_id") REFERENCES "public"."dispatches"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "machines_live" ON "machines" USING btree ("serial") WHERE "machines"."gone_at" is null;--> statement-breakpoint
CREATE INDEX "machines_by_end" ON "machines" USING btree ("gone_at");--> statement-breakpoint
CREATE INDEX "stretches_by_dispatch" ON "stretches" USING btree ("dispatch_id");--> statement-breakpoint
CREATE INDEX "stretches_by_machine" ON "stretches" USING btree ("machine_id");--> statement-breakpoint
CREATE UNIQUE INDEX "stretches_one_open" ON "stretches" USING btree ("machine_id") WHERE "stretches"."cost" is null;--> statement-breakpoint
CREATE INDEX "leases_by_machine" ON "leases" USING btree ("machine_id") WHERE "leases"."machine_id" is not null;