CREATE SCHEMA howdah;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
CREATE TABLE howdah.migrations (
    component text NOT NULL,
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE howdah.row_writes (
    key text NOT NULL,
    request_hash text NOT NULL,
    result text,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.k (
    id integer NOT NULL,
    v text
);
INSERT INTO howdah.migrations VALUES ('plugin database', 1, '2026-12-25 15:35:27.947752+00');
INSERT INTO howdah.row_writes VALUES ('first', '07f8bb773d73f8bfa708df77ecc85dd79e9bb03dc2d74e57d783e1e5747a200c', '{"operation":"upserted","schema":"public","table":"k","row_committed":true,"returned":{},"status":"completed","idempotency_key":"first"}', '2026-12-26 15:35:27.95716+00');
INSERT INTO public.k VALUES (1, 'one');
ALTER TABLE ONLY howdah.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (component, version);
ALTER TABLE ONLY howdah.row_writes
    ADD CONSTRAINT row_writes_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.k
    ADD CONSTRAINT k_pkey PRIMARY KEY (id);
CREATE INDEX row_writes_expires_at_idx ON howdah.row_writes USING btree (expires_at);
