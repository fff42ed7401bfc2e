-- A database in format 1: one child was cancelled after two steps of OpenCode.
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
CREATE TABLE public.announcements (
    id uuid NOT NULL,
    name text NOT NULL,
    news json NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.attempts (
    id uuid NOT NULL,
    child_id uuid NOT NULL,
    number integer NOT NULL,
    accepted boolean,
    error json,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    profile text NOT NULL,
    waited_ms bigint DEFAULT 0 NOT NULL,
    ran_ms bigint DEFAULT 0 NOT NULL,
    worked_ms bigint DEFAULT 0 NOT NULL,
    evidence json,
    span json
);
CREATE TABLE public.backlogs (
    dispatch_id uuid NOT NULL,
    labels json NOT NULL,
    "limit" integer NOT NULL,
    defaults json NOT NULL,
    status json NOT NULL,
    secret text NOT NULL,
    prove boolean DEFAULT false NOT NULL
);
CREATE TABLE public.blobs (
    digest text NOT NULL,
    content bytea NOT NULL,
    stored_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.breaks (
    id uuid NOT NULL,
    repository text NOT NULL,
    issue integer NOT NULL,
    commit text NOT NULL,
    is_done boolean DEFAULT false NOT NULL,
    error json
);
CREATE TABLE public.budget_accounts (
    id text NOT NULL,
    ceiling bigint NOT NULL,
    held bigint DEFAULT 0 NOT NULL,
    spent bigint DEFAULT 0 NOT NULL,
    refused bigint DEFAULT 0 NOT NULL,
    refused_until timestamp(3) with time zone,
    reserved bigint DEFAULT 0 NOT NULL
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
    finished_at timestamp(3) with time zone,
    base_commit text,
    pull_request_id uuid,
    cancel_cause json,
    model text,
    wish json,
    is_deferred boolean DEFAULT false NOT NULL,
    avoid_host_id uuid,
    wave integer DEFAULT 1 NOT NULL,
    chain integer DEFAULT 1 NOT NULL,
    level integer DEFAULT 0 NOT NULL,
    terms json DEFAULT '{"action":"implement","writeScopes":[],"capabilities":[]}'::json NOT NULL,
    approved_at timestamp(3) with time zone,
    for_peers boolean DEFAULT false NOT NULL,
    authors json DEFAULT '[]'::json NOT NULL,
    stage text DEFAULT 'work'::text NOT NULL,
    offer json,
    continues uuid,
    cap_account_id text,
    preceded_ms bigint DEFAULT 0 NOT NULL,
    question json,
    already_done json
);
CREATE TABLE public.chores (
    queue text NOT NULL,
    id uuid NOT NULL,
    wake_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    calls integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.claims (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    dispatch_id uuid NOT NULL,
    issue integer NOT NULL,
    commit text NOT NULL,
    content text NOT NULL,
    state text NOT NULL,
    child_id uuid,
    after json NOT NULL,
    needs_base boolean NOT NULL,
    ending json,
    stuck json
);
ALTER TABLE public.claims ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.claims_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
CREATE TABLE public.decisions (
    serial bigint NOT NULL,
    child_id uuid NOT NULL,
    rule text NOT NULL,
    reason text NOT NULL
);
ALTER TABLE public.decisions ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.decisions_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.dependencies (
    child_id uuid NOT NULL,
    depends_on_id uuid NOT NULL,
    kind text DEFAULT 'start'::text NOT NULL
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
    finished_at timestamp(3) with time zone,
    follows_up uuid,
    forge_repository text,
    defaults json DEFAULT '{"setup":[],"validate":[]}'::json NOT NULL,
    acceptance text DEFAULT 'automatic'::text NOT NULL,
    coordinator text,
    proves uuid,
    streak json,
    paused_by json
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
CREATE TABLE public.follow_ups (
    pull_request_id uuid NOT NULL,
    commit text NOT NULL,
    cause text NOT NULL,
    dispatch_id uuid NOT NULL
);
CREATE TABLE public.forge_pauses (
    forge text NOT NULL,
    until timestamp(3) with time zone NOT NULL
);
CREATE TABLE public.forge_writes (
    serial bigint NOT NULL,
    forge text NOT NULL,
    at timestamp(3) with time zone NOT NULL
);
ALTER TABLE public.forge_writes ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.forge_writes_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.goals (
    id uuid NOT NULL,
    repository text NOT NULL,
    objective text NOT NULL,
    policy json NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    serial bigint NOT NULL
);
ALTER TABLE public.goals ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.goals_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hosts (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    name text NOT NULL,
    pool text NOT NULL,
    state text NOT NULL,
    slots integer NOT NULL,
    sandbox_problem text,
    seen_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    capabilities json DEFAULT '[]'::json NOT NULL,
    credential_id uuid,
    faults json,
    rests_until timestamp(3) with time zone,
    vitals json,
    shortage json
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
    fence integer NOT NULL,
    deadline timestamp(3) with time zone NOT NULL,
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
    released_at timestamp(3) with time zone,
    machine_id uuid,
    delegations json,
    peer text,
    expires_at timestamp(3) with time zone,
    upload text,
    returned text,
    model text,
    reasoning_effort text,
    packet json,
    question text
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
    input_tokens bigint,
    cached_input_tokens bigint,
    output_tokens bigint,
    reasoning_tokens bigint,
    held bigint NOT NULL,
    cost bigint,
    estimated boolean DEFAULT false NOT NULL,
    alive_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    routed_model text,
    fault text,
    moved_from text,
    moved_because text,
    budget_per_minute real,
    folded integer
);
ALTER TABLE public.ledger ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.ledger_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.machines (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    name text NOT NULL,
    pool json NOT NULL,
    zone text NOT NULL,
    needs json NOT NULL,
    state text NOT NULL,
    request_id uuid DEFAULT gen_random_uuid() NOT NULL,
    operation text,
    secret text NOT NULL,
    host_id uuid,
    retiring json,
    error json,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    confirmed_at timestamp(3) with time zone,
    retiring_at timestamp(3) with time zone,
    gone_at timestamp(3) with time zone
);
ALTER TABLE public.machines ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.machines_serial_seq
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
CREATE TABLE public.proposals (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    goal_id uuid NOT NULL,
    dispatch_id uuid NOT NULL,
    state text NOT NULL,
    title text NOT NULL,
    body text NOT NULL,
    labels json NOT NULL,
    issue json,
    error json,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.proposals ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.proposals_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.prunings (
    dispatch_id uuid NOT NULL,
    part text NOT NULL
);
CREATE TABLE public.publications (
    child_id uuid NOT NULL,
    dispatch_id uuid NOT NULL,
    state text NOT NULL,
    pull_request json,
    error json
);
CREATE TABLE public.pull_requests (
    id uuid NOT NULL,
    child_id uuid NOT NULL,
    forge_repository text NOT NULL,
    branch text NOT NULL,
    lowers uuid[] NOT NULL,
    holds json NOT NULL,
    state text NOT NULL,
    link json,
    head text,
    merge_commit text,
    changed_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.regions (
    pool text NOT NULL,
    region text NOT NULL,
    digest text NOT NULL,
    cpus integer,
    quotas json NOT NULL,
    read_at timestamp(3) with time zone,
    tried_at timestamp(3) with time zone,
    problem json,
    block json,
    blocked_until timestamp(3) with time zone,
    strikes integer DEFAULT 0 NOT NULL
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
CREATE TABLE public.stretches (
    serial bigint NOT NULL,
    machine_id uuid NOT NULL,
    dispatch_id uuid NOT NULL,
    account_id text NOT NULL,
    day_id text NOT NULL,
    "from" timestamp(3) with time zone NOT NULL,
    held bigint NOT NULL,
    cost bigint
);
ALTER TABLE public.stretches ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.stretches_serial_seq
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
CREATE TABLE public.tokens (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    pool text,
    digest text NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp(3) with time zone,
    capabilities json DEFAULT '[]'::json NOT NULL,
    repositories json,
    seen_at timestamp(3) with time zone
);
ALTER TABLE public.tokens ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE ONLY drizzle.oxfleet_migrations ALTER COLUMN id SET DEFAULT nextval('drizzle.oxfleet_migrations_id_seq'::regclass);
INSERT INTO drizzle.oxfleet_migrations VALUES (1, '4cc059a0dfc3e7c8bdd325da0b8b65f08490164a2d14d8468be76971f52fb0f8', 1798195715442);
INSERT INTO drizzle.oxfleet_migrations VALUES (2, 'e0d8b6a9f93917df0df10052d575b3de534e09a9fe7abb1c0d1973d32697388b', 1798208961617);
INSERT INTO drizzle.oxfleet_migrations VALUES (3, '066ef05b121a5139b660f4ac869e780427dee7538a2a1b3e4e02b7c5f093b3cc', 1798213757466);
INSERT INTO drizzle.oxfleet_migrations VALUES (4, 'a7cb7e9eb2792ccf33fcb5ae0c62addcc0963cb9d03e24edcd26b7f3e938f9c0', 1798220111131);
INSERT INTO drizzle.oxfleet_migrations VALUES (5, 'bbbf69299f122659dc3ed14b12cc6d100b24b52284df7b12c356224054841198', 1798222660842);
INSERT INTO drizzle.oxfleet_migrations VALUES (6, '419e1e302231e3bae3e7e09aa334b5755403a327511f88dc6765458b81818390', 1798271023328);
INSERT INTO drizzle.oxfleet_migrations VALUES (7, 'c061882a8c52298ad2ba188750c6cfbc0e9b0d698c4716edeb7b7ba7bf462852', 1798275980876);
INSERT INTO drizzle.oxfleet_migrations VALUES (8, 'c6ec0831af5c103a65b3ac1046cfe0b56e8f39c0afdd7452e0e036204f2465e6', 1798277702018);
INSERT INTO drizzle.oxfleet_migrations VALUES (9, 'c1032645f078b204ca687336338cd94fca2c35ec43153c16235a54ec51ca4cad', 1798280191627);
INSERT INTO drizzle.oxfleet_migrations VALUES (10, '2464f7cb3997979edea115b5b1c597f8c01a04be640ca37ddfc304bfbd4a160b', 1798328155407);
INSERT INTO public.attempts VALUES ('6cb8da5b-2b21-4fbd-9542-cb6358d071dd', '7980766c-efca-4aae-ba2c-bebb309a1479', 1, NULL, NULL, '2026-12-29 16:35:46.366+00', 'task', 73, 3248, 0, '{"status":"cancelled","agent":null,"binding":null,"artifact":null,"decidedBy":null}', NULL);
INSERT INTO public.blobs VALUES ('sha256:e2e46d042def8262452aab187aa840b3ed1e8097398ed105b78ab83c3308a8b9', '\x7b22636f6e74657874223a6e756c6c2c226d65737361676573223a5b5d7d', '2026-12-29 16:35:46.294+00');
INSERT INTO public.blobs VALUES ('sha256:f27921f97c51a07e9c2978c2d202d88f2894a60a9b9920f6bef4521a3125a026', '\x23207632206769742062756e646c650a2d35626533393632623830363161643430303362663437303536623563333135356338383930313039204368616e67652066696c65730a6561643938346433626466333535306166313633346365333334613833616564306264653130643620726566732f6f78666c6565742f636865636b706f696e740a0a5041434b00000002000000049a10789c95cb4d6a03310c40e1bd4fa17d1990fc371694d21b64d50348b64c024e5c665cc8f15b283d40dfea6dbe759881f742bd49cba1550b5599588b6aed81557cf39d8c5be9dd7dca618f05492d70f65a3093b48818b4c71d53d65403a5544b612464275feb3a0fb83cfb305bf03a7fe77dcc2ae33acff506b47349d9536478c19f5c9df7fb6d2dfb27731f8f3fd9a0df869d303b0c93d320b347418c5bf2deb69845372ebb6d85b250c614ab76f70d81264fffa306789c3334303033315108727574f175d5cb4d61f0e2af72f2bd55bb73518bf60d934d655f7d5bcbd7194214e5e4a7337c977c7fc5e0aaf6f9136159ce9b5ea786755cee28844ae7e7a53284a9adfef05d2fe2fac260b3eea5b55b8e151f785808004867298c34789c2b29cfe702000421016534789ccbcf4be5020003de014d287076153dd711e71b5ea2f02fbc035315139feb', '2026-12-29 16:35:49.524+00');
INSERT INTO public.blobs VALUES ('sha256:331806607c5b46fe637950028d04209d7c923eb576dcc0fb3c13ccf7306a6748', '\x1f8b0800000000000003ed965d53db381486ff8ae7f46ec72692e3c41f3bd319282d65db2ed0b2dbd0a5c3c8d2716270244792495826ff7d474e2881050a94327bb157b6e5a3aff3bee791cea1948582ec1c4a0119183447a22b7a714abba42870af0e3fc734de3fdee991b2021f4cd50c2183ba6267455305ba3c450d3ed45a1d23b7db9b90c1b0523973b1a2d4c8add267904147cd8a0ad1764ca5ace9c46942e27e9f07587016448c6190b3900739e67997a48c4671da991a3732b323c8e0b1ddb9321632e2835527284dbb5159378b36d5d88b578dcc2859ca61fbc5191fa18bd5c844db32d5a545c8c87cee832d6d8590c1ce624de0c3296a532a0919d0359aaef5c0058ddb11b84666514046e334e9f5431a25244a7c686a7143fbdc871af5b8348be1fe3abff20938b3a825ab8e2e53db66c8b54206bf800f8cdb45ac407906f3af731fc6680c1ba269c7bb22f7d80c8f421eb2a48f052384eefcbe3b399b0e0e364764b0de7772633b75abeb77bda1559b96c6b496b82b012999fbc086282d6490376525c087b11258b91eb556a7a540ddceaabe25b9fddfb659343658843b3d6aa6ed72736e53b5b6cb4d15841242b7bfc8bde9d6f4cbc7f84fcd260fddd432796df077d365cf6a6cd737730b6e1f19bc528db49e559e1d69c4b54379285fbcf0f64768d0e36a3c6652186fdc18ebd5cc188f1516f59469615c64e0b9cd7a41e12989ad9cb74a58d09c10fa2e2ad22d69557763e315dd7ba484cc98d25826eddd3ad2b0eb2a6c5c5778ed4f2fee2e844169ef97ba1bd5f5eff2c28a75ae5b69018d73e053f123ecd14ab9513b30bf1124565956414629f12fa042c90a56e803b95294b2340e7656a92ae0acaa0cdc61ef98a43121544ede9f0cead3d3fd77ddb7b3f069ec7d8b9596f63616ebc058a62db476bcbe2a41088de4ae5eef7f981d6ceeff76307d8e55b9a439e0b36a6123f772d4ede5a2a0340e5212f220a2390d58caf2408449c2b120b920dc0de1fa664b317c3096d95626f7d21837d837937f93fa1c8ab2c2ddc5f1a4b1561d57a1ce28d22edca8241e4aa7e08521e0b356163dd7cf330de7684cd154d5d91a5c1e2a8ff26a6765fe315a2698656e85a26443a98c2db9336c6bb10a9727eae3aa6275269c95c639b36095411fac6e245f20a26d995fb2636196553e84a10f28af32238ae6f39b0cc59dec3b6a9d7f7a33d9dd10d34fa7f1b3d97c599317857cb5389f810a77113f26d82584fef171f266f7ef3ddd6c4f4683fce712bf17a7b7103f497aff13ff67139ff691107a6c77066cb8dd955ba38fe9f19394c26d56ba17f169dc5eb3eceb66725cda787052141bcfb1aa1b891fc5bd3ef6c334e8612f092251f483a41fe501ef4585480a4162d2bd247ecedae2be27f097b7357711e723e5d9a9f25ebef42a35fcd5aba72e72aaf48928f5f240b882fe1fc0eda15c391f6e997995fa4f3627ceca65053c00ed7197fc0bed491cde88f69088f606f356f4e3e4fdc06eaebfde7c363fff07d0fe75fe0f25f933ea800f0000', '2026-12-29 16:35:49.524+00');
INSERT INTO public.budget_accounts VALUES ('2026-12-29', 100000000000, 0, 29732000, 0, NULL, 0);
INSERT INTO public.budget_accounts VALUES ('e8dc216e-51a9-4a64-a52f-a12e77eb0169', 10000000000, 0, 29732000, 0, NULL, 0);
INSERT INTO public.checkpoints VALUES ('7980766c-efca-4aae-ba2c-bebb309a1479', 'sha256:e480d3cd507e57d6400ad5599cd0319d9d90467610c48f78ff75b02005e40b7e', '{"start":"5be3962b8061ad4003bf47056b5c3155c8890109","head":"5be3962b8061ad4003bf47056b5c3155c8890109","snapshot":"ead984d3bdf3550af1634ce334a83aed0bde10d6","bundle":"sha256:f27921f97c51a07e9c2978c2d202d88f2894a60a9b9920f6bef4521a3125a026","conversation":"sha256:331806607c5b46fe637950028d04209d7c923eb576dcc0fb3c13ccf7306a6748","attemptId":"6cb8da5b-2b21-4fbd-9542-cb6358d071dd","workedMs":1500,"summary":null}', 'sha256:f27921f97c51a07e9c2978c2d202d88f2894a60a9b9920f6bef4521a3125a026', 'sha256:331806607c5b46fe637950028d04209d7c923eb576dcc0fb3c13ccf7306a6748', '2026-12-29 16:35:49.531+00');
INSERT INTO public.children VALUES ('7980766c-efca-4aae-ba2c-bebb309a1479', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', 'aa204534-5827-4c4f-94cd-b0be917aa42a', NULL, 0, 'count', 'Count to three.', 'task', 0, '[]', NULL, 'cancelled', NULL, 1, '6cb8da5b-2b21-4fbd-9542-cb6358d071dd', NULL, 0, NULL, true, NULL, NULL, NULL, '2026-12-29 16:35:46.294+00', '2026-12-29 16:35:46.667+00', '2026-12-29 16:35:49.642+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 1, 1, 0, '{"action":"implement","writeScopes":[],"capabilities":[]}', NULL, false, '[]', 'work', NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO public.computers VALUES ('7980766c-efca-4aae-ba2c-bebb309a1479', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'destroyed', 1);
INSERT INTO public.conversations OVERRIDING SYSTEM VALUE VALUES ('aa204534-5827-4c4f-94cd-b0be917aa42a', 1, 'Count to three.', '2026-12-29 16:35:46.294+00');
INSERT INTO public.decisions OVERRIDING SYSTEM VALUE VALUES (1, '7980766c-efca-4aae-ba2c-bebb309a1479', 'order', 'In wave 1, with priority 0 and nothing waiting behind it.');
INSERT INTO public.decisions OVERRIDING SYSTEM VALUE VALUES (2, '7980766c-efca-4aae-ba2c-bebb309a1479', 'profile', 'Of the profiles that can implement, task scores best, 0.82 (match 1.00, capacity 1.00, latency 0.50, reliability 0.50), before general-purpose 0.52.');
INSERT INTO public.dispatches OVERRIDING SYSTEM VALUE VALUES ('e8dc216e-51a9-4a64-a52f-a12e77eb0169', 1, 'aa204534-5827-4c4f-94cd-b0be917aa42a', '3adc204c-8002-4dfb-af7d-434ad56ac2ad', 'eb22d3df-f2ac-4f2a-b7f2-aa6bb2427c76', 'sha256:5cfdd57a3c3a7ea7167fa5d6063062aaef2f7dc2347601a5d6e2d2949f459614', 'sha256:e2e46d042def8262452aab187aa840b3ed1e8097398ed105b78ab83c3308a8b9', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', NULL, NULL, '@REPOSITORY@', 'main', '5be3962b8061ad4003bf47056b5c3155c8890109', 'required', '{}', 4, false, 'cancelled', true, 'checkpoint', '2026-12-29 16:35:49.658+00', '2026-12-29 16:35:46.294+00', '2026-12-29 16:35:49.642+00', NULL, NULL, '{"setup":[],"validate":["test -f one"]}', 'automatic', NULL, NULL, NULL, NULL);
INSERT INTO public.hosts OVERRIDING SYSTEM VALUE VALUES ('be9fa73f-e7a7-41f4-af2e-65fc539d09dc', 1, 'vm', 'local', 'gone', 32, NULL, '2026-12-29 16:35:49.639+00', '[]', NULL, NULL, NULL, '{"freeMemoryMb":23193,"freeDiskMb":77583,"loadPerCpu":1.1,"cpuBusy":0.66}', NULL);
INSERT INTO public.installation VALUES (1, 'd38a43e8-2bc9-4642-bad9-091249396b09', '2026-12-29 16:35:45.725+00', '2026-12-29 16:35:48.946+00');
INSERT INTO public.journal VALUES (1, '2026-12-29 16:35:46.294+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', NULL, NULL, 'message.created', '{"id":"3adc204c-8002-4dfb-af7d-434ad56ac2ad","conversationId":"aa204534-5827-4c4f-94cd-b0be917aa42a","role":"fleet","content":"Dispatch 1 task on @REPOSITORY@","state":"completed","error":null,"lane":null,"model":null,"usage":null,"createdAt":"2026-12-29T16:35:46.294Z"}');
INSERT INTO public.journal VALUES (2, '2026-12-29 16:35:46.294+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', NULL, 'dispatch.created', '{"state":"queued","concurrency":4,"costCeilingUsd":10,"cancelMode":null}');
INSERT INTO public.journal VALUES (3, '2026-12-29 16:35:46.294+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.created', '{"taskId":"count","title":"Count to three.","issue":null,"wave":1,"dependsOn":[],"state":"queued","blockedBy":null,"attempt":0,"generation":0,"checkpoint":null,"result":null,"publication":null,"error":null}');
INSERT INTO public.journal VALUES (4, '2026-12-29 16:35:46.367+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"blockedBy":null,"state":"admitted","attempt":1}');
INSERT INTO public.journal VALUES (5, '2026-12-29 16:35:46.367+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"generation":1}');
INSERT INTO public.journal VALUES (6, '2026-12-29 16:35:46.367+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'lease.changed', '{"id":"6920a004-522e-46ab-987e-816a16054cbf","generation":1,"state":"reserved","hostId":null,"peer":null,"stopReason":null}');
INSERT INTO public.journal VALUES (7, '2026-12-29 16:35:46.367+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', NULL, 'dispatch.changed', '{"state":"running"}');
INSERT INTO public.journal VALUES (8, '2026-12-29 16:35:46.432+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'lease.changed', '{"id":"6920a004-522e-46ab-987e-816a16054cbf","generation":1,"state":"granted","hostId":"be9fa73f-e7a7-41f4-af2e-65fc539d09dc","peer":null,"stopReason":null}');
INSERT INTO public.journal VALUES (9, '2026-12-29 16:35:46.432+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"blockedBy":null,"state":"provisioning"}');
INSERT INTO public.journal VALUES (10, '2026-12-29 16:35:46.667+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"blockedBy":null,"state":"running"}');
INSERT INTO public.journal VALUES (13, '2026-12-29 16:35:48.704+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"checkpoint":{"digest":"sha256:11d10c7adde5f96d9e0814179a512d5ecc0472d9bd56ecfe4539542d0107ee9f","at":"2026-12-29T16:35:48.704Z"}}');
INSERT INTO public.journal VALUES (17, '2026-12-29 16:35:49.301+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', NULL, 'dispatch.changed', '{"cancelMode":"checkpoint"}');
INSERT INTO public.journal VALUES (18, '2026-12-29 16:35:49.301+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'lease.changed', '{"id":"6920a004-522e-46ab-987e-816a16054cbf","generation":1,"state":"granted","hostId":"be9fa73f-e7a7-41f4-af2e-65fc539d09dc","peer":null,"stopReason":"cancelled"}');
INSERT INTO public.journal VALUES (19, '2026-12-29 16:35:49.392+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"blockedBy":null,"state":"checkpointing"}');
INSERT INTO public.journal VALUES (20, '2026-12-29 16:35:49.531+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"checkpoint":{"digest":"sha256:e480d3cd507e57d6400ad5599cd0319d9d90467610c48f78ff75b02005e40b7e","at":"2026-12-29T16:35:49.531Z"}}');
INSERT INTO public.journal VALUES (21, '2026-12-29 16:35:49.614+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'lease.changed', '{"id":"6920a004-522e-46ab-987e-816a16054cbf","generation":1,"state":"released","hostId":"be9fa73f-e7a7-41f4-af2e-65fc539d09dc","peer":null,"stopReason":"cancelled"}');
INSERT INTO public.journal VALUES (22, '2026-12-29 16:35:49.642+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'evidence.judged', '{"status":"cancelled","agent":null,"binding":null,"artifact":null,"decidedBy":null}');
INSERT INTO public.journal VALUES (23, '2026-12-29 16:35:49.642+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'child.changed', '{"blockedBy":null,"state":"cancelled","error":null}');
INSERT INTO public.journal VALUES (24, '2026-12-29 16:35:49.642+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', NULL, 'dispatch.changed', '{"state":"cancelled"}');
INSERT INTO public.journal VALUES (25, '2026-12-29 16:35:49.658+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', NULL, NULL, 'message.created', '{"id":"83cdad74-5120-4963-b264-a3ffcd5d9b19","conversationId":"aa204534-5827-4c4f-94cd-b0be917aa42a","role":"fleet","content":"Dispatch e8dc216e-51a9-4a64-a52f-a12e77eb0169 cancelled: 1 cancelled; 3 model requests, an estimated $0.0297 of $10.00.","state":"completed","error":null,"lane":null,"model":null,"usage":null,"createdAt":"2026-12-29T16:35:49.658Z"}');
INSERT INTO public.leases OVERRIDING SYSTEM VALUE VALUES ('6920a004-522e-46ab-987e-816a16054cbf', 1, 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', '6cb8da5b-2b21-4fbd-9542-cb6358d071dd', 1, 'released', 'local', 'host', 'be9fa73f-e7a7-41f4-af2e-65fc539d09dc', '36beea348a2ff9e880dc39f89f3c28c68961099ba622c2cc', 10, 'cancelled', '{"kind":"stopped"}', '2026-12-29 16:35:46.366+00', '2026-12-29 16:35:49.614+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"contract":"handoff.v1","goal":null,"authority":{"dispatchId":"e8dc216e-51a9-4a64-a52f-a12e77eb0169","childId":"7980766c-efca-4aae-ba2c-bebb309a1479","attempt":1,"generation":1,"peer":null,"effects":["write_repository"],"approvedAt":null},"state":{"baseCommit":"5be3962b8061ad4003bf47056b5c3155c8890109","checkpoint":null,"snapshotDigest":"sha256:e2e46d042def8262452aab187aa840b3ed1e8097398ed105b78ab83c3308a8b9"},"quota":{"costCeilingUsd":10,"chargedUsd":0,"concurrency":4,"at":"2026-12-29T16:35:46.458Z"},"evidenceBoundary":{"workspace":"ws_6920a004522e46ab987e816a16054cbf"},"acceptedBy":["checks"],"spentBy":"dispatch","decision":"continue","context":"fresh","task":{"id":"count","title":"Count to three.","action":"implement","domain":null,"promptDigest":"sha256:d1962ae51e0982882de118d742e5b565d1b82b86dc15cb24d6b3a6b3cf3a0260","files":[]},"scope":{"write":[],"allows":null},"expectedOutput":"commit","validation":{"setup":[],"validate":["test -f one"]},"continuation":{"policy":"independent_handoff","excludedAgents":[]}}', NULL);
INSERT INTO public.ledger OVERRIDING SYSTEM VALUE VALUES ('57dd73b8-efd8-47cf-9eb1-e71dba782629', 1, 'aa204534-5827-4c4f-94cd-b0be917aa42a', NULL, 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', '6cb8da5b-2b21-4fbd-9542-cb6358d071dd', '{e8dc216e-51a9-4a64-a52f-a12e77eb0169,2026-12-29}', 'test-lane', 'test-model', 'provider/test-model-0613', 'succeeded', 100, 0, 10, 0, 28821000, 110000, false, '2026-12-29 16:35:48.461+00', '2026-12-29 16:35:48.461+00', 'test-model', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.ledger OVERRIDING SYSTEM VALUE VALUES ('14ed5c8a-f7da-469a-b7c8-bee974e0560e', 2, 'aa204534-5827-4c4f-94cd-b0be917aa42a', NULL, 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', '6cb8da5b-2b21-4fbd-9542-cb6358d071dd', '{e8dc216e-51a9-4a64-a52f-a12e77eb0169,2026-12-29}', 'test-lane', 'test-model', 'provider/test-model-0613', 'succeeded', 100, 0, 10, 0, 29144000, 110000, false, '2026-12-29 16:35:48.639+00', '2026-12-29 16:35:48.639+00', 'test-model', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.ledger OVERRIDING SYSTEM VALUE VALUES ('6bfd760a-2992-42f3-9c7f-5a34e021de59', 3, 'aa204534-5827-4c4f-94cd-b0be917aa42a', NULL, 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', '6cb8da5b-2b21-4fbd-9542-cb6358d071dd', '{e8dc216e-51a9-4a64-a52f-a12e77eb0169,2026-12-29}', 'test-lane', 'test-model', NULL, 'cancelled', 7116, NULL, 0, NULL, 29512000, 29512000, true, '2026-12-29 16:35:48.929+00', '2026-12-29 16:35:48.929+00', 'test-model', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages OVERRIDING SYSTEM VALUE VALUES ('3adc204c-8002-4dfb-af7d-434ad56ac2ad', 1, 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'fleet', 'Dispatch 1 task on @REPOSITORY@', 'completed', NULL, false, '2026-12-29 16:35:46.294+00', '2026-12-29 16:35:46.294+00');
INSERT INTO public.messages OVERRIDING SYSTEM VALUE VALUES ('83cdad74-5120-4963-b264-a3ffcd5d9b19', 2, 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'fleet', 'Dispatch e8dc216e-51a9-4a64-a52f-a12e77eb0169 cancelled: 1 cancelled; 3 model requests, an estimated $0.0297 of $10.00.', 'completed', NULL, false, '2026-12-29 16:35:49.658+00', '2026-12-29 16:35:49.658+00');
INSERT INTO public.output VALUES (11, '2026-12-29 16:35:48.695+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'harness.tool', '{"callId":"call_35bdf117-902c-41b1-a9ab-d288cef0bd0c","tool":"write","status":"running","title":"repo/one","output":null}');
INSERT INTO public.output VALUES (12, '2026-12-29 16:35:48.695+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'harness.tool', '{"callId":"call_35bdf117-902c-41b1-a9ab-d288cef0bd0c","tool":"write","status":"completed","title":"repo/one","output":"Wrote file successfully."}');
INSERT INTO public.output VALUES (14, '2026-12-29 16:35:48.905+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'harness.tool', '{"callId":"call_4756e629-5e58-4df6-864b-c54fd8fd0703","tool":"bash","status":"running","title":"echo two >> log; pwd","output":null}');
INSERT INTO public.output VALUES (15, '2026-12-29 16:35:48.905+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'harness.terminal', '{"phase":"harness","callId":"call_4756e629-5e58-4df6-864b-c54fd8fd0703","text":"/oxfleet/slots/7980766c-efca-4aae-ba2c-bebb309a1479/ws/repo\n"}');
INSERT INTO public.output VALUES (16, '2026-12-29 16:35:49.058+00', 'aa204534-5827-4c4f-94cd-b0be917aa42a', 'e8dc216e-51a9-4a64-a52f-a12e77eb0169', '7980766c-efca-4aae-ba2c-bebb309a1479', 'harness.tool', '{"callId":"call_4756e629-5e58-4df6-864b-c54fd8fd0703","tool":"bash","status":"completed","title":"echo two >> log; pwd","output":"/oxfleet/slots/7980766c-efca-4aae-ba2c-bebb309a1479/ws/repo\n"}');
INSERT INTO public.tasks VALUES ('7980766c-efca-4aae-ba2c-bebb309a1479', '{"id":"count","prompt":"Count to three.","dependsOn":[],"writeScopes":[],"files":[],"capabilities":[],"action":"implement","priority":0,"lanes":[],"title":"Count to three.","profile":"task","selectsProfile":true}');
SELECT pg_catalog.setval('drizzle.oxfleet_migrations_id_seq', 10, true);
SELECT pg_catalog.setval('public.claims_serial_seq', 1, false);
SELECT pg_catalog.setval('public.conversations_serial_seq', 1, true);
SELECT pg_catalog.setval('public.decisions_serial_seq', 2, true);
SELECT pg_catalog.setval('public.dispatches_serial_seq', 1, true);
SELECT pg_catalog.setval('public.event_ids', 25, true);
SELECT pg_catalog.setval('public.forge_writes_serial_seq', 1, false);
SELECT pg_catalog.setval('public.goals_serial_seq', 1, false);
SELECT pg_catalog.setval('public.hosts_serial_seq', 1, true);
SELECT pg_catalog.setval('public.leases_serial_seq', 1, true);
SELECT pg_catalog.setval('public.ledger_serial_seq', 3, true);
SELECT pg_catalog.setval('public.machines_serial_seq', 1, false);
SELECT pg_catalog.setval('public.messages_serial_seq', 2, true);
SELECT pg_catalog.setval('public.proposals_serial_seq', 1, false);
SELECT pg_catalog.setval('public.steering_serial_seq', 1, false);
SELECT pg_catalog.setval('public.stretches_serial_seq', 1, false);
SELECT pg_catalog.setval('public.tokens_serial_seq', 1, false);
ALTER TABLE ONLY drizzle.oxfleet_migrations
    ADD CONSTRAINT oxfleet_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.announcements
    ADD CONSTRAINT announcements_name_unique UNIQUE (name);
ALTER TABLE ONLY public.announcements
    ADD CONSTRAINT announcements_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_number UNIQUE (child_id, number);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.backlogs
    ADD CONSTRAINT backlogs_pkey PRIMARY KEY (dispatch_id);
ALTER TABLE ONLY public.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.breaks
    ADD CONSTRAINT breaks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.budget_accounts
    ADD CONSTRAINT budget_accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (child_id);
ALTER TABLE ONLY public.children
    ADD CONSTRAINT children_continues_unique UNIQUE (continues);
ALTER TABLE ONLY public.children
    ADD CONSTRAINT children_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.children
    ADD CONSTRAINT children_position UNIQUE (dispatch_id, "position");
ALTER TABLE ONLY public.chores
    ADD CONSTRAINT chores_queue_id_pk PRIMARY KEY (queue, id);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.computers
    ADD CONSTRAINT computers_pkey PRIMARY KEY (child_id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_serial_unique UNIQUE (serial);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.dependencies
    ADD CONSTRAINT dependencies_child_id_depends_on_id_pk PRIMARY KEY (child_id, depends_on_id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_idempotency_key UNIQUE (idempotency_key);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_proves_unique UNIQUE (proves);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_resumes_unique UNIQUE (resumes);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_serial_unique UNIQUE (serial);
ALTER TABLE ONLY public.follow_ups
    ADD CONSTRAINT follow_ups_pull_request_id_commit_cause_pk PRIMARY KEY (pull_request_id, commit, cause);
ALTER TABLE ONLY public.forge_pauses
    ADD CONSTRAINT forge_pauses_pkey PRIMARY KEY (forge);
ALTER TABLE ONLY public.forge_writes
    ADD CONSTRAINT forge_writes_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.goals
    ADD CONSTRAINT goals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.goals
    ADD CONSTRAINT goals_serial_unique UNIQUE (serial);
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
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_serial_unique UNIQUE (serial);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.output
    ADD CONSTRAINT output_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.proposals
    ADD CONSTRAINT proposals_serial_unique UNIQUE (serial);
ALTER TABLE ONLY public.prunings
    ADD CONSTRAINT prunings_dispatch_id_part_pk PRIMARY KEY (dispatch_id, part);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_pkey PRIMARY KEY (child_id);
ALTER TABLE ONLY public.pull_requests
    ADD CONSTRAINT pull_requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.regions
    ADD CONSTRAINT regions_pool_region_pk PRIMARY KEY (pool, region);
ALTER TABLE ONLY public.steering
    ADD CONSTRAINT steering_child_id_id_pk PRIMARY KEY (child_id, id);
ALTER TABLE ONLY public.stretches
    ADD CONSTRAINT stretches_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (child_id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_digest_unique UNIQUE (digest);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_serial_unique UNIQUE (serial);
CREATE INDEX attempts_by_time ON public.attempts USING btree (created_at);
CREATE INDEX checkpoints_by_bundle ON public.checkpoints USING btree (bundle);
CREATE INDEX checkpoints_by_conversation ON public.checkpoints USING btree (conversation);
CREATE INDEX children_by_parent ON public.children USING btree (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX children_by_pull_request ON public.children USING btree (pull_request_id) WHERE (pull_request_id IS NOT NULL);
CREATE INDEX children_by_state ON public.children USING btree (dispatch_id, state);
CREATE INDEX children_due ON public.children USING btree (wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX children_failed ON public.children USING btree (finished_at) WHERE (state = 'failed'::text);
CREATE INDEX children_in_line ON public.children USING btree (dispatch_id, is_deferred, priority DESC, chain DESC, ((attempt = 0)), "position") WHERE (state = ANY (ARRAY['queued'::text, 'quota-blocked'::text]));
CREATE INDEX chores_due ON public.chores USING btree (wake_at);
CREATE INDEX claims_by_child ON public.claims USING btree (child_id);
CREATE INDEX claims_by_commit ON public.claims USING btree (commit);
CREATE INDEX claims_by_dispatch ON public.claims USING btree (dispatch_id, state);
CREATE INDEX computers_live ON public.computers USING btree (conversation_id) WHERE (state <> 'destroyed'::text);
CREATE INDEX decisions_by_child ON public.decisions USING btree (child_id);
CREATE INDEX dispatches_by_account ON public.dispatches USING btree (account_id);
CREATE INDEX dispatches_by_conversation ON public.dispatches USING btree (conversation_id);
CREATE INDEX dispatches_by_snapshot ON public.dispatches USING btree (snapshot_digest);
CREATE INDEX dispatches_open ON public.dispatches USING btree (serial) WHERE (summarized_at IS NULL);
CREATE INDEX forge_writes_by_time ON public.forge_writes USING btree (forge, at);
CREATE INDEX journal_by_conversation ON public.journal USING btree (conversation_id, id);
CREATE INDEX journal_by_dispatch ON public.journal USING btree (dispatch_id, id);
CREATE INDEX leases_by_machine ON public.leases USING btree (machine_id) WHERE (machine_id IS NOT NULL);
CREATE INDEX leases_live ON public.leases USING btree (dispatch_id) WHERE (released_at IS NULL);
CREATE UNIQUE INDEX leases_one_live_per_child ON public.leases USING btree (child_id) WHERE (released_at IS NULL);
CREATE INDEX ledger_by_child ON public.ledger USING btree (child_id, serial);
CREATE INDEX ledger_by_dispatch ON public.ledger USING btree (dispatch_id);
CREATE INDEX ledger_by_message ON public.ledger USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX ledger_by_time ON public.ledger USING btree (created_at);
CREATE INDEX ledger_in_order ON public.ledger USING btree (serial);
CREATE INDEX ledger_open ON public.ledger USING btree (alive_at) WHERE (outcome = 'open'::text);
CREATE INDEX machines_by_end ON public.machines USING btree (gone_at);
CREATE INDEX machines_live ON public.machines USING btree (serial) WHERE (gone_at IS NULL);
CREATE INDEX messages_by_conversation ON public.messages USING btree (conversation_id, serial);
CREATE INDEX messages_streaming ON public.messages USING btree (alive_at) WHERE (state = 'streaming'::text);
CREATE INDEX output_by_conversation ON public.output USING btree (conversation_id, id);
CREATE INDEX output_by_dispatch ON public.output USING btree (dispatch_id, id);
CREATE INDEX proposals_by_goal ON public.proposals USING btree (goal_id);
CREATE INDEX publications_by_state ON public.publications USING btree (dispatch_id, state);
CREATE INDEX pull_requests_open ON public.pull_requests USING btree (forge_repository) WHERE (state = 'open'::text);
CREATE INDEX stretches_by_dispatch ON public.stretches USING btree (dispatch_id);
CREATE INDEX stretches_by_machine ON public.stretches USING btree (machine_id);
CREATE UNIQUE INDEX stretches_one_open ON public.stretches USING btree (machine_id) WHERE (cost IS NULL);
CREATE UNIQUE INDEX tokens_one_per_peer ON public.tokens USING btree (name) WHERE ((kind = 'peer'::text) AND (revoked_at IS NULL));
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.backlogs
    ADD CONSTRAINT backlogs_dispatch_id_dispatches_id_fk FOREIGN KEY (dispatch_id) REFERENCES public.dispatches(id);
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
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_dispatch_id_dispatches_id_fk FOREIGN KEY (dispatch_id) REFERENCES public.dispatches(id);
ALTER TABLE ONLY public.computers
    ADD CONSTRAINT computers_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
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
ALTER TABLE ONLY public.follow_ups
    ADD CONSTRAINT follow_ups_dispatch_id_dispatches_id_fk FOREIGN KEY (dispatch_id) REFERENCES public.dispatches(id);
ALTER TABLE ONLY public.follow_ups
    ADD CONSTRAINT follow_ups_pull_request_id_pull_requests_id_fk FOREIGN KEY (pull_request_id) REFERENCES public.pull_requests(id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_attempt_id_attempts_id_fk FOREIGN KEY (attempt_id) REFERENCES public.attempts(id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_host_id_hosts_id_fk FOREIGN KEY (host_id) REFERENCES public.hosts(id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_conversation_id_conversations_id_fk FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.proposals
    ADD CONSTRAINT proposals_dispatch_id_dispatches_id_fk FOREIGN KEY (dispatch_id) REFERENCES public.dispatches(id);
ALTER TABLE ONLY public.proposals
    ADD CONSTRAINT proposals_goal_id_goals_id_fk FOREIGN KEY (goal_id) REFERENCES public.goals(id);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.pull_requests
    ADD CONSTRAINT pull_requests_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.steering
    ADD CONSTRAINT steering_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
ALTER TABLE ONLY public.stretches
    ADD CONSTRAINT stretches_dispatch_id_dispatches_id_fk FOREIGN KEY (dispatch_id) REFERENCES public.dispatches(id);
ALTER TABLE ONLY public.stretches
    ADD CONSTRAINT stretches_machine_id_machines_id_fk FOREIGN KEY (machine_id) REFERENCES public.machines(id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_child_id_children_id_fk FOREIGN KEY (child_id) REFERENCES public.children(id);
