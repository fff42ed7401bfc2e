CREATE TABLE "sign_ins" (
	"digest" text PRIMARY KEY NOT NULL,
	"user_id" uuid,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "conversations" ADD COLUMN "is_archived" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "conversations" ADD COLUMN "activity" bigint;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "plan" text;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "is_dismissed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "goals" ADD COLUMN "name" text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE "goals" ADD COLUMN "is_archived" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "sign_ins" ADD CONSTRAINT "sign_ins_user_id_tokens_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."tokens"("id") ON DELETE no action ON UPDATE no action;