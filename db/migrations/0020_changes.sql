DROP INDEX "children_in_line";--> statement-breakpoint
ALTER TABLE "intents" ALTER COLUMN "fence" SET DATA TYPE bigint;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "line" text GENERATED ALWAYS AS (md5(profile || ' ' || coalesce(model, '') || ' ' || coalesce(wire, '') || ' ' || mode || lanes::text || coalesce(substring(terms::text from '"capabilities":[^]]*'), '') || case when level > 0 then parent_id::text else '' end || coalesce(avoid_host_id::text, '') || translate(coalesce(profile_request::text, ''), '0123456789', '') || for_peers::text || (attempt = 0)::text || (pull_request_id is null)::text)) STORED NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "settled_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "is_pruned" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "installation" ADD COLUMN "prunes_since" timestamp (3) with time zone DEFAULT now() NOT NULL;--> statement-breakpoint
ALTER TABLE "blobs" ADD COLUMN "base" text;--> statement-breakpoint
ALTER TABLE "blobs" ADD CONSTRAINT "blobs_base_blobs_digest_fk" FOREIGN KEY ("base") REFERENCES "public"."blobs"("digest") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "blobs_by_base" ON "blobs" USING btree ("base") WHERE "blobs"."base" is not null;--> statement-breakpoint
CREATE INDEX "children_in_line" ON "children" USING btree ("dispatch_id","line","is_deferred","priority" DESC NULLS FIRST,"chain" DESC NULLS FIRST,("attempt" = 0),"position") WHERE "children"."state" in ('queued', 'quota-blocked');