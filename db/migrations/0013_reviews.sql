ALTER TABLE "children" ADD COLUMN "is_review" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "findings" json;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "asked_about_checks" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "review_rounds" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "children" ADD COLUMN "sent_back" integer DEFAULT 0 NOT NULL;