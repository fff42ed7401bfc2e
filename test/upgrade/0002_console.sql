-- A database as the release with the migration of this name left it: one publication pending, one child failed.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA drizzle;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE drizzle.oxfleet_migrations (
    id integer NOT NULL,
    hash text NOT NULL,
    created_at bigint
);
CREATE SEQUENCE drizzle.oxfleet_migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE drizzle.oxfleet_migrations_id_seq OWNED BY drizzle.oxfleet_migrations.id;
CREATE TABLE public.attempts (
    id uuid NOT NULL,
    child_id uuid NOT NULL,
    number integer NOT NULL,
    accepted boolean,
    error json,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.blobs (
    digest text NOT NULL,
    content bytea NOT NULL,
    stored_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.budget_accounts (
    id text NOT NULL,
    ceiling bigint NOT NULL,
    held bigint DEFAULT 0 NOT NULL,
    spent bigint DEFAULT 0 NOT NULL,
    refused bigint DEFAULT 0 NOT NULL,
    refused_until timestamp(3) with time zone
);
CREATE TABLE public.checkpoints (
    child_id uuid NOT NULL,
    digest text NOT NULL,
    manifest json NOT NULL,
    bundle text NOT NULL,
    conversation text,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.children (
    id uuid NOT NULL,
    dispatch_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    parent_id uuid,
    "position" integer NOT NULL,
    task_id text NOT NULL,
    title text NOT NULL,
    profile text NOT NULL,
    priority integer NOT NULL,
    lanes json NOT NULL,
    issue json,
    state text NOT NULL,
    blocked_by json,
    attempt integer DEFAULT 0 NOT NULL,
    attempt_id uuid,
    lease_id uuid,
    host_losses integer DEFAULT 0 NOT NULL,
    feedback json,
    cancel_requested boolean DEFAULT false NOT NULL,
    result json,
    error json,
    wake_at timestamp(3) with time zone,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    started_at timestamp(3) with time zone,
    finished_at timestamp(3) with time zone
);
CREATE TABLE public.computers (
    child_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    state text NOT NULL,
    generation integer NOT NULL
);
CREATE TABLE public.conversations (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    title text,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.conversations ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.conversations_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.dependencies (
    child_id uuid NOT NULL,
    depends_on_id uuid NOT NULL
);
CREATE TABLE public.dispatches (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    conversation_id uuid NOT NULL,
    message_id uuid NOT NULL,
    idempotency_key text NOT NULL,
    request_digest text NOT NULL,
    snapshot_digest text NOT NULL,
    account_id text NOT NULL,
    goal_id uuid,
    resumes uuid,
    repository text NOT NULL,
    base_ref text NOT NULL,
    base_commit text NOT NULL,
    sandbox text NOT NULL,
    env json NOT NULL,
    concurrency integer NOT NULL,
    has_own_ceiling boolean NOT NULL,
    state text NOT NULL,
    sealed boolean NOT NULL,
    cancel_mode text,
    summarized_at timestamp(3) with time zone,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    finished_at timestamp(3) with time zone
);
ALTER TABLE public.dispatches ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.dispatches_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE SEQUENCE public.event_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.goals (
    id uuid NOT NULL,
    repository text NOT NULL,
    objective text NOT NULL,
    policy json NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.hosts (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    name text NOT NULL,
    pool text NOT NULL,
    state text NOT NULL,
    slots integer NOT NULL,
    sandbox_problem text,
    seen_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.hosts ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.hosts_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.installation (
    one integer DEFAULT 1 NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    listening_since timestamp(3) with time zone DEFAULT now() NOT NULL,
    listening_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    CONSTRAINT installation_is_single CHECK ((one = 1))
);
CREATE TABLE public.intents (
    name text NOT NULL,
    detail json NOT NULL,
    fence integer NOT NULL,
    deadline timestamp(3) with time zone NOT NULL,
    settled_at timestamp(3) with time zone,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.journal (
    id bigint DEFAULT nextval('public.event_ids'::regclass) NOT NULL,
    at timestamp(3) with time zone NOT NULL,
    conversation_id uuid NOT NULL,
    dispatch_id uuid,
    child_id uuid,
    type text NOT NULL,
    data json NOT NULL
);
CREATE TABLE public.leases (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    conversation_id uuid NOT NULL,
    dispatch_id uuid NOT NULL,
    child_id uuid NOT NULL,
    attempt_id uuid NOT NULL,
    generation integer NOT NULL,
    state text NOT NULL,
    pool text NOT NULL,
    holder text DEFAULT 'host'::text NOT NULL,
    host_id uuid,
    secret text NOT NULL,
    reports integer DEFAULT 0 NOT NULL,
    stop_reason text,
    outcome json,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    released_at timestamp(3) with time zone
);
ALTER TABLE public.leases ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.leases_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.ledger (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    conversation_id uuid,
    message_id uuid,
    dispatch_id uuid,
    child_id uuid,
    attempt_id uuid,
    account_ids text[] NOT NULL,
    lane text NOT NULL,
    requested_model text NOT NULL,
    served_model text,
    outcome text NOT NULL,
    input_tokens integer,
    cached_input_tokens integer,
    output_tokens integer,
    reasoning_tokens integer,
    held bigint NOT NULL,
    cost bigint,
    estimated boolean DEFAULT false NOT NULL,
    alive_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    routed_model text,
    fault text,
    moved_from text,
    moved_because text,
    budget_per_minute real
);
ALTER TABLE public.ledger ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.ledger_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.messages (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    conversation_id uuid NOT NULL,
    role text NOT NULL,
    content text NOT NULL,
    state text NOT NULL,
    error json,
    cancel_requested boolean DEFAULT false NOT NULL,
    alive_at timestamp(3) with time zone,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.messages ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.messages_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.output (
    id bigint DEFAULT nextval('public.event_ids'::regclass) NOT NULL,
    at timestamp(3) with time zone NOT NULL,
    conversation_id uuid NOT NULL,
    dispatch_id uuid,
    child_id uuid,
    type text NOT NULL,
    data json NOT NULL
);
CREATE TABLE public.publications (
    child_id uuid NOT NULL,
    dispatch_id uuid NOT NULL,
    state text NOT NULL,
    pull_request json,
    error json,
    failures integer DEFAULT 0 NOT NULL,
    wake_at timestamp(3) with time zone
);
CREATE TABLE public.steering (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    child_id uuid NOT NULL,
    content text NOT NULL
);
ALTER TABLE public.steering ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.steering_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.tasks (
    child_id uuid NOT NULL,
    task json NOT NULL
);
ALTER TABLE ONLY drizzle.oxfleet_migrations ALTER COLUMN id SET DEFAULT nextval('drizzle.oxfleet_migrations_id_seq'::regclass);
INSERT INTO drizzle.oxfleet_migrations VALUES (1, '4cc059a0dfc3e7c8bdd325da0b8b65f08490164a2d14d8468be76971f52fb0f8', 1798195715442);
INSERT INTO drizzle.oxfleet_migrations VALUES (2, 'e0d8b6a9f93917df0df10052d575b3de534e09a9fe7abb1c0d1973d32697388b', 1798208961617);
INSERT INTO drizzle.oxfleet_migrations VALUES (3, '066ef05b121a5139b660f4ac869e780427dee7538a2a1b3e4e02b7c5f093b3cc', 1798213757466);
INSERT INTO public.attempts VALUES ('a77abf90-fb70-4d28-bbd1-20e320faf78d', '39893add-8513-4336-a8f6-e92a0a9242d3', 1, true, NULL, '2026-12-25 17:56:15.233+00');
INSERT INTO public.attempts VALUES ('b13c8439-3016-46c4-b7be-485970b2de80', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 1, false, '{"code":"harness_failed","message":"`sh` exited with 1 and printed nothing."}', '2026-12-25 17:56:16.055+00');
INSERT INTO public.blobs VALUES ('sha256:e2e46d042def8262452aab187aa840b3ed1e8097398ed105b78ab83c3308a8b9', '\x7b22636f6e74657874223a6e756c6c2c226d65737361676573223a5b5d7d', '2026-12-25 17:56:15.17+00');
INSERT INTO public.blobs VALUES ('sha256:df68fb404146d15a0b5e31b01fcf191f13139b879041998e298174e15fefae93', '\x23207632206769742062756e646c650a2d35626533393632623830363161643430303362663437303536623563333135356338383930313039204368616e67652066696c65730a3563643365323039616539616138663133376634326439613334636663303665643464613335303220726566732f6f78666c6565742f636865636b706f696e740a0a5041434b00000002000000049a10789c958f518a03211044ff3d45ff8701bb7b1c15c2b237c8570ea0764b0226861917f6f811c21e60ebaba8e215d4d855c1d9547c26141b6b72cc996b9588b58895e0146916c5656b5e69d7e7802cc8681543f5acd96744ddca9c0849b484ac8212887933e967dcfa0e97dfda54079cfbc77cb75e52bbf5637c01fa188890bd83939d32a53f1ef731f49f98b93eff48817a6f7a40afd0341d0a31c7ad92b58bb32b2f2bad7999895f707e765c922324f306caed5034e4048037789ceb62bacd38c154c33429d5d8d2cc28c9c2c0cc3031c5c4c0c03829cdc4dcc0d42cc934d9d8d0d434d9c2c2d2c0d0c072626cae606a7246be42766a4189821d98e202009029136aa504789c3334303033315108727574f175d5cb4d61f0e2af72f2bd55bb73518bf60d934d655f7d5bcbd719421465a7169430ec9dcc30d5cc8c4b77daa70dd3d7746cea973f71760b003a5a1b1735789ccb4e2d28e1020005f201bf866a31b905386c6de6daf21ae86ca3e12be11b74', '2026-12-25 17:56:15.807+00');
INSERT INTO public.blobs VALUES ('sha256:24229bc8297e3a3bf6444489f948df6ce657570de8971bdd5d9fe3ee7cce9d07', '\x23207632206769742062756e646c650a2d35626533393632623830363161643430303362663437303536623563333135356338383930313039204368616e67652066696c65730a3535643039376363383039626565306334363033613863386461363937363731383933303564643620726566732f6f78666c6565742f636865636b706f696e740a0a5041434b00000002000000069a10789c95cb4d6a03310c40e1bd4fa17d19b0fc6f282537c8aa07906499049cb8cc3890e327507a80bed5db7c6b570516aa2e8b8450b9f948249c5ce4527d8d99556c6bdca3ade68776bd2fe0861ead62e9d92b6746d42424b9505329ac0d5b71de27438f75993b9c9f7da82ef89cbf731a53685ce6b1be00732dcea1cf093eec3b23f376bbaea5ff64e6fbfe271bf4ebd0036687a17428600d21164d5b27275b70a85b09316fcdba4c1c9dc41ecd0b168251209b0d789c958b4d0ac2301046f739c5ecddcc249d260129dec033e46742c5d6943a82c7b7e809fc36efc1e3d35d041853f1d952c5d8123b975d6b35522b156b60217b84c219cd96767928701617479b038e94ea80e8721b3cf298b938622e2144248c26bd74ee3b5cdf6d115138f79f5c965ed232f7a74e403e066bc97986131e33a5afeb4d55febc19297387bb6c0ad317e603142241bea506789c3334303033315108727574f175d5cb4d61f0e2af72f2bd55bb73518bf60d934d655f7d5bcbd71942146524e6a431647cfa649677ee99f9c66ac6e8b956e91b5e29dfdc0a95cf4e2d2861d83b9961aa991997eeb44f1ba6afe9d8d42f7fe2ec160071cb28ed35789ccb48cc49e3020005ab01a635789ccb4e2d28e1020005f201bfa504789c3334303033315108727574f175d5cb4d61f0e2af72f2bd55bb73518bf60d934d655f7d5bcbd719421465a7169430ec9dcc30d5cc8c4b77daa70dd3d7746cea973f71760b003a5a1b1738c55a50a93354963406734d7ed830a80308d01b', '2026-12-25 17:56:16.322+00');
INSERT INTO public.budget_accounts VALUES ('1790a7a4-ace4-43cc-898a-33f1f6e418b9', 10000000000, 0, 0, 0, NULL);
INSERT INTO public.checkpoints VALUES ('39893add-8513-4336-a8f6-e92a0a9242d3', 'sha256:755a4d2792f91166017ef8276971162cc6095357dddeb0cfc3ec8ff14622d4d3', '{"start":"5be3962b8061ad4003bf47056b5c3155c8890109","head":"bd1310e18f73eb7b11e6cac78adec8bed1d82336","snapshot":"5cd3e209ae9aa8f137f42d9a34cfc06ed4da3502","bundle":"sha256:df68fb404146d15a0b5e31b01fcf191f13139b879041998e298174e15fefae93","conversation":null,"attemptId":"a77abf90-fb70-4d28-bbd1-20e320faf78d","workedMs":0,"summary":""}', 'sha256:df68fb404146d15a0b5e31b01fcf191f13139b879041998e298174e15fefae93', NULL, '2026-12-25 17:56:15.815+00');
INSERT INTO public.checkpoints VALUES ('254327e1-c2c4-405b-b0c2-0c1488e0b887', 'sha256:53a56bdb80e89b9d8e43509e2d04a6cdb867ee7af6e1bb84e1406884f17e4f66', '{"start":"bd1310e18f73eb7b11e6cac78adec8bed1d82336","head":"bd1310e18f73eb7b11e6cac78adec8bed1d82336","snapshot":"55d097cc809bee0c4603a8c8da69767189305dd6","bundle":"sha256:24229bc8297e3a3bf6444489f948df6ce657570de8971bdd5d9fe3ee7cce9d07","conversation":null,"attemptId":"b13c8439-3016-46c4-b7be-485970b2de80","workedMs":0,"summary":null}', 'sha256:24229bc8297e3a3bf6444489f948df6ce657570de8971bdd5d9fe3ee7cce9d07', NULL, '2026-12-25 17:56:16.33+00');
INSERT INTO public.children VALUES ('39893add-8513-4336-a8f6-e92a0a9242d3', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '4e5d596b-0811-4357-83eb-e764a5a88e00', NULL, 0, 'unpublished', 'echo kept > kept', 'sh', 0, '[]', NULL, 'completed', NULL, 1, 'a77abf90-fb70-4d28-bbd1-20e320faf78d', NULL, 0, NULL, false, '{"branch":"oxfleet/1790a7a4/1-unpublished","commit":"bd1310e18f73eb7b11e6cac78adec8bed1d82336","validation":[],"summary":""}', NULL, NULL, '2026-12-25 17:56:15.171+00', '2026-12-25 17:56:15.693+00', '2026-12-25 17:56:16.032+00');
INSERT INTO public.children VALUES ('254327e1-c2c4-405b-b0c2-0c1488e0b887', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '4e5d596b-0811-4357-83eb-e764a5a88e00', NULL, 1, 'failed', '[ -f half ] && echo whole > whole || { echo half > half; exit 1; }', 'sh', 0, '[]', NULL, 'failed', NULL, 1, 'b13c8439-3016-46c4-b7be-485970b2de80', NULL, 0, NULL, false, NULL, '{"code":"harness_failed","message":"`sh` exited with 1 and printed nothing."}', NULL, '2026-12-25 17:56:15.171+00', '2026-12-25 17:56:16.183+00', '2026-12-25 17:56:16.439+00');
INSERT INTO public.computers VALUES ('39893add-8513-4336-a8f6-e92a0a9242d3', '4e5d596b-0811-4357-83eb-e764a5a88e00', 'destroyed', 1);
INSERT INTO public.computers VALUES ('254327e1-c2c4-405b-b0c2-0c1488e0b887', '4e5d596b-0811-4357-83eb-e764a5a88e00', 'destroyed', 1);
INSERT INTO public.conversations OVERRIDING SYSTEM VALUE VALUES ('4e5d596b-0811-4357-83eb-e764a5a88e00', 1, 'echo kept > kept and 1 more', '2026-12-25 17:56:15.17+00');
INSERT INTO public.dependencies VALUES ('254327e1-c2c4-405b-b0c2-0c1488e0b887', '39893add-8513-4336-a8f6-e92a0a9242d3');
INSERT INTO public.dispatches OVERRIDING SYSTEM VALUE VALUES ('1790a7a4-ace4-43cc-898a-33f1f6e418b9', 1, '4e5d596b-0811-4357-83eb-e764a5a88e00', '7f547ba5-1727-4052-9f26-330b430441f4', '9178efe3-118d-460e-9ab7-4cf43e30a0ab', 'sha256:0a73c06e1cca621746fab66267250abbc50f0fd6956f8754736e1fb802da2496', 'sha256:e2e46d042def8262452aab187aa840b3ed1e8097398ed105b78ab83c3308a8b9', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', NULL, NULL, '@REPOSITORY@', 'main', '5be3962b8061ad4003bf47056b5c3155c8890109', 'required', '{}', 4, false, 'running', true, NULL, NULL, '2026-12-25 17:56:15.171+00', NULL);
INSERT INTO public.hosts OVERRIDING SYSTEM VALUE VALUES ('8c9f8f07-6757-4080-8cf8-3b37c7728fb5', 1, 'host-0', 'local', 'gone', 15, NULL, '2026-12-25 17:56:16.421+00');
INSERT INTO public.installation VALUES (1, '1fa7edc7-a338-4a0b-b952-89d95f9c3378', '2026-12-25 17:56:13.823+00', '2026-12-25 17:56:17.426+00');
INSERT INTO public.journal VALUES (1, '2026-12-25 17:56:15.171+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', NULL, NULL, 'message.created', '{"id":"7f547ba5-1727-4052-9f26-330b430441f4","conversationId":"4e5d596b-0811-4357-83eb-e764a5a88e00","role":"fleet","content":"Dispatch 2 tasks on @REPOSITORY@","state":"completed","error":null,"lane":null,"model":null,"usage":null,"createdAt":"2026-12-25T17:56:15.170Z"}');
INSERT INTO public.journal VALUES (2, '2026-12-25 17:56:15.171+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', NULL, 'dispatch.created', '{"state":"queued","concurrency":4,"costCeilingUsd":10,"cancelMode":null}');
INSERT INTO public.journal VALUES (3, '2026-12-25 17:56:15.171+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.created', '{"taskId":"unpublished","title":"echo kept > kept","state":"queued","blockedBy":null,"attempt":0,"generation":0,"checkpoint":null,"result":null,"publication":null,"error":null}');
INSERT INTO public.journal VALUES (4, '2026-12-25 17:56:15.171+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.created', '{"taskId":"failed","title":"[ -f half ] && echo whole > whole || { echo half > half; exit 1; }","state":"queued","blockedBy":{"code":"dependency_not_ready","resource":null,"scope":null,"limit":null,"used":null,"needed":1,"retryAt":null,"message":"Waits for \"unpublished\"."},"attempt":0,"generation":0,"checkpoint":null,"result":null,"publication":null,"error":null}');
INSERT INTO public.journal VALUES (5, '2026-12-25 17:56:15.242+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"blockedBy":null,"state":"admitted","attempt":1}');
INSERT INTO public.journal VALUES (6, '2026-12-25 17:56:15.242+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"generation":1}');
INSERT INTO public.journal VALUES (7, '2026-12-25 17:56:15.242+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'lease.changed', '{"id":"9b96f200-5043-424b-b967-1b2153ca5212","generation":1,"state":"reserved","hostId":null,"stopReason":null}');
INSERT INTO public.journal VALUES (8, '2026-12-25 17:56:15.242+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', NULL, 'dispatch.changed', '{"state":"running"}');
INSERT INTO public.journal VALUES (9, '2026-12-25 17:56:15.299+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'lease.changed', '{"id":"9b96f200-5043-424b-b967-1b2153ca5212","generation":1,"state":"granted","hostId":"8c9f8f07-6757-4080-8cf8-3b37c7728fb5","stopReason":null}');
INSERT INTO public.journal VALUES (10, '2026-12-25 17:56:15.299+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"blockedBy":null,"state":"provisioning"}');
INSERT INTO public.journal VALUES (11, '2026-12-25 17:56:15.693+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"blockedBy":null,"state":"running"}');
INSERT INTO public.journal VALUES (12, '2026-12-25 17:56:15.815+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"checkpoint":{"digest":"sha256:755a4d2792f91166017ef8276971162cc6095357dddeb0cfc3ec8ff14622d4d3","at":"2026-12-25T17:56:15.815Z"}}');
INSERT INTO public.journal VALUES (13, '2026-12-25 17:56:15.832+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"blockedBy":null,"state":"checkpointing"}');
INSERT INTO public.journal VALUES (14, '2026-12-25 17:56:15.876+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'lease.changed', '{"id":"9b96f200-5043-424b-b967-1b2153ca5212","generation":1,"state":"released","hostId":"8c9f8f07-6757-4080-8cf8-3b37c7728fb5","stopReason":null}');
INSERT INTO public.journal VALUES (15, '2026-12-25 17:56:16.032+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'attempt.judged', '{"attempt":1,"error":null}');
INSERT INTO public.journal VALUES (16, '2026-12-25 17:56:16.032+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"blockedBy":null,"state":"completed","result":{"branch":"oxfleet/1790a7a4/1-unpublished","commit":"bd1310e18f73eb7b11e6cac78adec8bed1d82336","validation":[],"summary":""}}');
INSERT INTO public.journal VALUES (17, '2026-12-25 17:56:16.032+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'child.changed', '{"publication":{"state":"pending","pullRequest":null,"error":null}}');
INSERT INTO public.journal VALUES (18, '2026-12-25 17:56:16.057+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.changed', '{"blockedBy":null,"state":"admitted","attempt":1}');
INSERT INTO public.journal VALUES (19, '2026-12-25 17:56:16.057+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.changed', '{"generation":1}');
INSERT INTO public.journal VALUES (20, '2026-12-25 17:56:16.057+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'lease.changed', '{"id":"194458e6-fa2c-421e-8457-d027ab52c5f5","generation":1,"state":"reserved","hostId":null,"stopReason":null}');
INSERT INTO public.journal VALUES (21, '2026-12-25 17:56:16.077+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'lease.changed', '{"id":"194458e6-fa2c-421e-8457-d027ab52c5f5","generation":1,"state":"granted","hostId":"8c9f8f07-6757-4080-8cf8-3b37c7728fb5","stopReason":null}');
INSERT INTO public.journal VALUES (22, '2026-12-25 17:56:16.077+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.changed', '{"blockedBy":null,"state":"provisioning"}');
INSERT INTO public.journal VALUES (23, '2026-12-25 17:56:16.183+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.changed', '{"blockedBy":null,"state":"running"}');
INSERT INTO public.journal VALUES (24, '2026-12-25 17:56:16.234+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.changed', '{"blockedBy":null,"state":"checkpointing"}');
INSERT INTO public.journal VALUES (25, '2026-12-25 17:56:16.33+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.changed', '{"checkpoint":{"digest":"sha256:53a56bdb80e89b9d8e43509e2d04a6cdb867ee7af6e1bb84e1406884f17e4f66","at":"2026-12-25T17:56:16.330Z"}}');
INSERT INTO public.journal VALUES (26, '2026-12-25 17:56:16.386+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'lease.changed', '{"id":"194458e6-fa2c-421e-8457-d027ab52c5f5","generation":1,"state":"released","hostId":"8c9f8f07-6757-4080-8cf8-3b37c7728fb5","stopReason":null}');
INSERT INTO public.journal VALUES (27, '2026-12-25 17:56:16.439+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'attempt.judged', '{"attempt":1,"error":{"code":"harness_failed","message":"`sh` exited with 1 and printed nothing."}}');
INSERT INTO public.journal VALUES (28, '2026-12-25 17:56:16.439+00', '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'child.changed', '{"blockedBy":null,"state":"failed","error":{"code":"harness_failed","message":"`sh` exited with 1 and printed nothing."},"result":null}');
INSERT INTO public.leases OVERRIDING SYSTEM VALUE VALUES ('9b96f200-5043-424b-b967-1b2153ca5212', 1, '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '39893add-8513-4336-a8f6-e92a0a9242d3', 'a77abf90-fb70-4d28-bbd1-20e320faf78d', 1, 'released', 'local', 'host', '8c9f8f07-6757-4080-8cf8-3b37c7728fb5', 'ea6f5f0cb18c5943b0a2a585eca8d0816533976d338f0c6e', 5, NULL, '{"kind":"worked","validation":[]}', '2026-12-25 17:56:15.233+00', '2026-12-25 17:56:15.876+00');
INSERT INTO public.leases OVERRIDING SYSTEM VALUE VALUES ('194458e6-fa2c-421e-8457-d027ab52c5f5', 2, '4e5d596b-0811-4357-83eb-e764a5a88e00', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', '254327e1-c2c4-405b-b0c2-0c1488e0b887', 'b13c8439-3016-46c4-b7be-485970b2de80', 1, 'released', 'local', 'host', '8c9f8f07-6757-4080-8cf8-3b37c7728fb5', 'bb027ae6f8982cb720b632a4cf1f491ac9b47ea2a75034e0', 6, NULL, '{"kind":"failed","error":{"code":"harness_failed","message":"`sh` exited with 1 and printed nothing."}}', '2026-12-25 17:56:16.055+00', '2026-12-25 17:56:16.386+00');
INSERT INTO public.messages OVERRIDING SYSTEM VALUE VALUES ('7f547ba5-1727-4052-9f26-330b430441f4', 1, '4e5d596b-0811-4357-83eb-e764a5a88e00', 'fleet', 'Dispatch 2 tasks on @REPOSITORY@', 'completed', NULL, false, '2026-12-25 17:56:15.17+00', '2026-12-25 17:56:15.17+00');
INSERT INTO public.publications VALUES ('39893add-8513-4336-a8f6-e92a0a9242d3', '1790a7a4-ace4-43cc-898a-33f1f6e418b9', 'pending', NULL, NULL, 0, '2026-12-25 17:56:16.032+00');
INSERT INTO public.tasks VALUES ('39893add-8513-4336-a8f6-e92a0a9242d3', '{"id":"unpublished","prompt":"echo kept > kept\nexit $?","dependsOn":[],"writeScopes":[],"files":[],"profile":"sh","capabilities":[],"action":"implement","priority":0,"lanes":[],"title":"echo kept > kept","setup":[],"validate":[]}');
INSERT INTO public.tasks VALUES ('254327e1-c2c4-405b-b0c2-0c1488e0b887', '{"id":"failed","prompt":"[ -f half ] && echo whole > whole || { echo half > half; exit 1; }\nexit $?","dependsOn":["unpublished"],"writeScopes":[],"files":[],"profile":"sh","capabilities":[],"action":"implement","priority":0,"lanes":[],"title":"[ -f half ] && echo whole > whole || { echo half > half; exit 1; }","setup":[],"validate":[]}');
SELECT pg_catalog.setval('drizzle.oxfleet_migrations_id_seq', 3, true);
SELECT pg_catalog.setval('public.conversations_serial_seq', 1, true);
SELECT pg_catalog.setval('public.dispatches_serial_seq', 1, true);
SELECT pg_catalog.setval('public.event_ids', 28, true);
SELECT pg_catalog.setval('public.hosts_serial_seq', 1, true);
SELECT pg_catalog.setval('public.leases_serial_seq', 2, true);
SELECT pg_catalog.setval('public.ledger_serial_seq', 1, false);
SELECT pg_catalog.setval('public.messages_serial_seq', 1, true);
SELECT pg_catalog.setval('public.steering_serial_seq', 1, false);
ALTER TABLE ONLY drizzle.oxfleet_migrations
    ADD CONSTRAINT oxfleet_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_number UNIQUE (child_id, number);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.budget_accounts
    ADD CONSTRAINT budget_accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (child_id);
ALTER TABLE ONLY public.children
    ADD CONSTRAINT children_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.children
    ADD CONSTRAINT children_position UNIQUE (dispatch_id, "position");
ALTER TABLE ONLY public.computers
    ADD CONSTRAINT computers_pkey PRIMARY KEY (child_id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_serial_unique UNIQUE (serial);
ALTER TABLE ONLY public.dependencies
    ADD CONSTRAINT dependencies_child_id_depends_on_id_pk PRIMARY KEY (child_id, depends_on_id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_idempotency_key UNIQUE (idempotency_key);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_resumes_unique UNIQUE (resumes);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_serial_unique UNIQUE (serial);
ALTER TABLE ONLY public.goals
    ADD CONSTRAINT goals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hosts
    ADD CONSTRAINT hosts_serial_unique UNIQUE (serial);
ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (one);
ALTER TABLE ONLY public.intents
    ADD CONSTRAINT intents_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_generation UNIQUE (child_id, generation);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.output
    ADD CONSTRAINT output_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_pkey PRIMARY KEY (child_id);
ALTER TABLE ONLY public.steering
    ADD CONSTRAINT steering_child_id_id_pk PRIMARY KEY (child_id, id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (child_id);
CREATE INDEX checkpoints_by_bundle ON public.checkpoints USING btree (bundle);
CREATE INDEX checkpoints_by_conversation ON public.checkpoints USING btree (conversation);
CREATE INDEX children_by_state ON public.children USING btree (dispatch_id, state);
CREATE INDEX children_due ON public.children USING btree (wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX computers_live ON public.computers USING btree (conversation_id) WHERE (state <> 'destroyed'::text);
CREATE INDEX dispatches_by_conversation ON public.dispatches USING btree (conversation_id);
CREATE INDEX dispatches_by_snapshot ON public.dispatches USING btree (snapshot_digest);
CREATE INDEX dispatches_open ON public.dispatches USING btree (serial) WHERE (summarized_at IS NULL);
CREATE INDEX journal_by_conversation ON public.journal USING btree (conversation_id, id);
CREATE INDEX journal_by_dispatch ON public.journal USING btree (dispatch_id, id);
CREATE INDEX leases_live ON public.leases USING btree (dispatch_id) WHERE (released_at IS NULL);
CREATE UNIQUE INDEX leases_one_live_per_child ON public.leases USING btree (child_id) WHERE (released_at IS NULL);
CREATE INDEX ledger_by_child ON public.ledger USING btree (child_id, serial);
CREATE INDEX ledger_by_dispatch ON public.ledger USING btree (dispatch_id);
CREATE INDEX ledger_by_message ON public.ledger USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX ledger_by_time ON public.ledger USING btree (created_at);
CREATE INDEX ledger_in_order ON public.ledger USING btree (serial);
CREATE INDEX ledger_open ON public.ledger USING btree (alive_at) WHERE (outcome = 'open'::text);
CREATE INDEX messages_by_conversation ON public.messages USING btree (conversation_id, serial);
CREATE INDEX messages_streaming ON public.messages USING btree (alive_at) WHERE (state = 'streaming'::text);
CREATE INDEX output_by_conversation ON public.output USING btree (conversation_id, id);
CREATE INDEX output_by_dispatch ON public.output USING btree (dispatch_id, id);
CREATE INDEX publications_by_state ON public.publications USING btree (dispatch_id, state);
CREATE INDEX publications_due ON public.publications USING btree (wake_at) WHERE (wake_at IS NOT NULL);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_bundle_blobs_digest_fk FOREIGN KEY (bundle) REFERENCES public.blobs(digest);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_conversation_blobs_digest_fk FOREIGN KEY (conversation) REFERENCES public.blobs(digest);
ALTER TABLE ONLY public.children
    ADD CONSTRAINT children_dispatch_id_dispatches_id_fk FOREIGN KEY (dispatch_id) REFERENCES public.dispatches(id);
ALTER TABLE ONLY public.children
    ADD CONSTRAINT children_parent_id_children_id_fk FOREIGN KEY (parent_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.computers
    ADD CONSTRAINT computers_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.dependencies
    ADD CONSTRAINT dependencies_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.dependencies
    ADD CONSTRAINT dependencies_depends_on_id_children_id_fk FOREIGN KEY (depends_on_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_account_id_budget_accounts_id_fk FOREIGN KEY (account_id) REFERENCES public.budget_accounts(id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_conversation_id_conversations_id_fk FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_goal_id_goals_id_fk FOREIGN KEY (goal_id) REFERENCES public.goals(id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_message_id_messages_id_fk FOREIGN KEY (message_id) REFERENCES public.messages(id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_resumes_dispatches_id_fk FOREIGN KEY (resumes) REFERENCES public.dispatches(id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_snapshot_digest_blobs_digest_fk FOREIGN KEY (snapshot_digest) REFERENCES public.blobs(digest);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_attempt_id_attempts_id_fk FOREIGN KEY (attempt_id) REFERENCES public.attempts(id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_host_id_hosts_id_fk FOREIGN KEY (host_id) REFERENCES public.hosts(id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_conversation_id_conversations_id_fk FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.steering
    ADD CONSTRAINT steering_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
