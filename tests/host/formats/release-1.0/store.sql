CREATE SCHEMA howdah;
CREATE FUNCTION howdah.advance_access_epoch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  UPDATE howdah.state SET access_epoch = access_epoch + 1;
  RETURN NULL;
END
$$;
CREATE TABLE howdah.audit (
    "position" bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    request_id text NOT NULL,
    caller text NOT NULL,
    tool text NOT NULL,
    project_id text,
    outcome text NOT NULL,
    code text
);
ALTER TABLE howdah.audit ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME howdah.audit_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE howdah.executions (
    id text NOT NULL,
    binding text NOT NULL,
    result text,
    lease_until timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE howdah.projects (
    id text NOT NULL,
    "position" bigint NOT NULL,
    name text NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    status_reason text,
    profile text,
    secret text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT projects_mode_check CHECK ((mode = ANY (ARRAY['standard'::text, 'synced'::text]))),
    CONSTRAINT projects_status_check CHECK ((status = ANY (ARRAY['provisioning'::text, 'syncing'::text, 'ready'::text, 'failed'::text, 'deleting'::text, 'deleted'::text, 'suspended'::text, 'read_only'::text])))
);
CREATE VIEW howdah.live_projects AS
 SELECT projects.id,
    projects."position",
    projects.name,
    projects.mode,
    projects.profile,
    projects.secret,
    projects.created_at,
        CASE
            WHEN check_age.abandoned THEN 'failed'::text
            ELSE projects.status
        END AS status,
        CASE
            WHEN check_age.abandoned THEN 'provisioning was interrupted'::text
            ELSE projects.status_reason
        END AS status_reason
   FROM howdah.projects,
    LATERAL ( SELECT ((projects.status = 'provisioning'::text) AND (projects.updated_at < (now() - '00:02:00'::interval))) AS "?column?") check_age(abandoned)
  WHERE (projects.status <> 'deleted'::text);
CREATE TABLE howdah.migrations (
    component text NOT NULL,
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE howdah.projects ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME howdah.projects_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE howdah.proposals (
    digest text NOT NULL,
    binding text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE howdah.row_intents (
    project_id text NOT NULL,
    key text NOT NULL,
    request_hash text NOT NULL,
    result text NOT NULL,
    transaction_id text,
    incarnation text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE howdah.state (
    only_row boolean DEFAULT true NOT NULL,
    access_epoch bigint DEFAULT 1 NOT NULL,
    key_fingerprint text,
    CONSTRAINT state_only_row_check CHECK (only_row)
);
CREATE TABLE howdah.tokens (
    id text NOT NULL,
    hash text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    scopes text[],
    project_id text,
    read_only boolean NOT NULL,
    derived boolean NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT tokens_role_check CHECK ((role = ANY (ARRAY['owner'::text, 'admin'::text, 'developer'::text, 'viewer'::text])))
);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-25 15:35:27.609653+00', 'req_4134411b9126nd89g8dentz8', 'local', 'setup', 'p4pr6e1p5v4sr43yk9at0p61', 'succeeded', NULL);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-25 15:35:27.611106+00', 'req_sf70a2he4209z5rsy7m822yb', 'local', 'token create t0w8rwzqvzja', NULL, 'succeeded', NULL);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-25 15:35:27.698037+00', 'req_5f47xv9effbvpf0krtsqvhrr', 'local', 'token create tj1e1pxz0mef', NULL, 'succeeded', NULL);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-25 15:35:27.723986+00', 'req_kv44g13ft9qg96cdyvckcr5z', 'local', 'token create trm49zg03qkj', 'p4pr6e1p5v4sr43yk9at0p61', 'succeeded', NULL);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-25 15:35:27.756125+00', 'req_a28dbe8f0by67am7nkzz0vbm', 'local', 'token create tf6qpeq3f2mh', NULL, 'succeeded', NULL);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-25 15:35:27.786941+00', 'req_dyqdg0m18pf51j65mym7rp77', 'local', 'token revoke tf6qpeq3f2mh', NULL, 'succeeded', NULL);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (7, '2026-12-25 15:35:27.959379+00', 'req_vmedzg2r7692pt86veree18x', 'tj1e1pxz0mef', 'upsert_row', 'p4pr6e1p5v4sr43yk9at0p61', 'succeeded', NULL);
INSERT INTO howdah.audit OVERRIDING SYSTEM VALUE VALUES (8, '2026-12-25 15:35:27.978677+00', 'req_4t0y75w9m9xe7n9q4355wpmh', 'tj1e1pxz0mef', 'create_standard_project', NULL, 'proposed', NULL);
INSERT INTO howdah.migrations VALUES ('howdah', 1, '2026-12-25 15:35:27.513446+00');
INSERT INTO howdah.migrations VALUES ('plugin database', 1, '2026-12-25 15:35:27.540341+00');
INSERT INTO howdah.projects OVERRIDING SYSTEM VALUE VALUES ('p4pr6e1p5v4sr43yk9at0p61', 1, 'default', 'standard', 'ready', NULL, 'main', '1:su3IQwaNt3TwGc00Vs4MIu+5hyWvmbmOaSUso7782ZqiChLujmUPaJaJD0cQTotQrl0G5heC9g+xq4reU5ucoYsDlEvdVeqQz/1h6gBcyx0=', '2026-12-25 15:35:27.543722+00', '2026-12-25 15:35:27.608304+00');
INSERT INTO howdah.proposals VALUES ('9c541372affde2c1714862d6206d92fc04098b85ad649f01cc6a39f176c4d7ae', '71b3a2aa48958b495108fe083defbe057a7f430a367147a11fb23c31bbea1862', '2026-12-25 15:50:27.977355+00');
INSERT INTO howdah.state VALUES (true, 3, 'ccb610e3e5058092669e652a4308c41255e6251d12cfad0d28c59bba8e7d1afd');
INSERT INTO howdah.tokens VALUES ('t0w8rwzqvzja', '1686f42aebd13d4cec12a2435e3aa411fee8309168044ecbcdaaf445524b1dec', 'setup', 'developer', NULL, NULL, false, true, '2026-12-25 15:35:27.610708+00', NULL);
INSERT INTO howdah.tokens VALUES ('tj1e1pxz0mef', '408e6b2f06c61f989a6fc6fe74a841340dd052849e7b3e68a3b84d8429039d01', 'tj1e1pxz0mef', 'owner', NULL, NULL, false, false, '2026-12-25 15:35:27.697246+00', NULL);
INSERT INTO howdah.tokens VALUES ('trm49zg03qkj', 'ad390ae49fe16000c8bbaecc63dbc0777184ca919d0f9a8389fdef2273c5384e', 'trm49zg03qkj', 'viewer', '{mcp:rows:read}', 'p4pr6e1p5v4sr43yk9at0p61', true, false, '2026-12-25 15:35:27.723034+00', NULL);
INSERT INTO howdah.tokens VALUES ('tf6qpeq3f2mh', '8036988618ffec27b34694fcaf76ac26f91004b22e16a9e12f12f615740eefda', 'tf6qpeq3f2mh', 'owner', NULL, NULL, false, false, '2026-12-25 15:35:27.75529+00', '2026-12-25 15:35:27.785012+00');
SELECT pg_catalog.setval('howdah.audit_position_seq', 8, true);
SELECT pg_catalog.setval('howdah.projects_position_seq', 1, true);
ALTER TABLE ONLY howdah.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY howdah.executions
    ADD CONSTRAINT executions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY howdah.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (component, version);
ALTER TABLE ONLY howdah.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY howdah.projects
    ADD CONSTRAINT projects_position_key UNIQUE ("position");
ALTER TABLE ONLY howdah.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY howdah.row_intents
    ADD CONSTRAINT row_intents_pkey PRIMARY KEY (project_id, key);
ALTER TABLE ONLY howdah.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY howdah.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY howdah.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
CREATE INDEX executions_expires_at_idx ON howdah.executions USING btree (expires_at);
CREATE UNIQUE INDEX projects_name_key ON howdah.projects USING btree (name) WHERE (status <> 'deleted'::text);
CREATE INDEX proposals_expires_at_idx ON howdah.proposals USING btree (expires_at);
CREATE INDEX row_intents_expires_at_idx ON howdah.row_intents USING btree (expires_at);
CREATE TRIGGER advance_access_epoch AFTER DELETE OR UPDATE OR TRUNCATE ON howdah.projects FOR EACH STATEMENT EXECUTE FUNCTION howdah.advance_access_epoch();
CREATE TRIGGER advance_access_epoch AFTER DELETE OR UPDATE OR TRUNCATE ON howdah.tokens FOR EACH STATEMENT EXECUTE FUNCTION howdah.advance_access_epoch();
ALTER TABLE ONLY howdah.tokens
    ADD CONSTRAINT tokens_project_id_fkey FOREIGN KEY (project_id) REFERENCES howdah.projects(id);
