CREATE ROLE "Ana Lyst";

--
-- PostgreSQL database dump
--



-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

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

--
-- Name: openhouse; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS openhouse WITH SCHEMA public;


--
-- Name: EXTENSION openhouse; Type: COMMENT; Schema: -; Owner: 
--

COMMENT ON EXTENSION openhouse IS 'an Apache Iceberg catalog';


--
-- Name: allow(json); Type: FUNCTION; Schema: public; Owner: postgres
--

CREATE FUNCTION public.allow(event json) RETURNS void
    LANGUAGE plpgsql
    AS $$BEGIN END$$;


ALTER FUNCTION public.allow(event json) OWNER TO postgres;

--
-- Data for Name: allowed_endpoints; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.allowed_endpoints (role, endpoint) FROM stdin;
"Ana Lyst"	https://s3.example.test
\.


--
-- Data for Name: audit; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.audit (id, occurred_at, object_id, version, snapshot_id, refused_role, http_status, actor, operation, status, object_type, warehouse, ident, old_metadata_location, new_metadata_location, branch_ref_name, moved_branches, api, client, session_id, sqlstate, message, grantee, role) FROM stdin;
2	2026-12-25 11:38:21.878429+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 1 of role "postgres"	\N	\N
3	2026-12-25 11:38:23.828968+00	2	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales	\N	\N	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
4	2026-12-25 11:38:23.829804+00	3	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales."v2.größe"	\N	\N	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
5	2026-12-25 11:38:24.242305+00	4	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00000-fdae9b9d-ef65-4b39-86ae-d1bea802c375.metadata.json	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
6	2026-12-25 11:38:24.336129+00	4	2	4805181972377133131	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00000-fdae9b9d-ef65-4b39-86ae-d1bea802c375.metadata.json	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00001-d6079997-8db8-4ed0-9176-150c1cb43a03.metadata.json	main	{main}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
7	2026-12-25 11:38:24.424353+00	4	3	1205233872091765409	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00001-d6079997-8db8-4ed0-9176-150c1cb43a03.metadata.json	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00002-7893cadf-33af-4dd7-881f-f303eb442c85.metadata.json	main	{main}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
8	2026-12-25 11:38:24.438161+00	4	4	1205233872091765409	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00002-7893cadf-33af-4dd7-881f-f303eb442c85.metadata.json	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00003-c34f635b-1fa3-4df8-8945-f70ce6a4e007.metadata.json	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
9	2026-12-25 11:38:24.456834+00	5	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/keyed	\N	\N	\N	{}	rest	\N	\N	\N	\N	\N	\N
10	2026-12-25 11:38:24.520642+00	1	\N	\N	\N	\N	postgres	ADD_READ_BRIDGE_RULE	SUCCESS	WAREHOUSE	oh	/wh/oh	\N	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
11	2026-12-25 11:38:24.527819+00	4	5	1205233872091765409	\N	\N	postgres	SET_COLUMN_DEFAULT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00003-c34f635b-1fa3-4df8-8945-f70ce6a4e007.metadata.json	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00003-c34f635b-1fa3-4df8-8945-f70ce6a4e007.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
12	2026-12-25 11:38:24.53998+00	6	1	\N	\N	\N	postgres	CREATE	SUCCESS	VIEW	oh	/wh/oh/sales.large	\N	file:///var/tmp/openhouse-release/sales/large-ca4252e6-84df-430a-a800-108a63d7c807/metadata/00000-096c77da-fce0-48a4-851d-e66224fa4156.gz.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
13	2026-12-25 11:38:24.550859+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	Ana Lyst	TABLE_VIEWER
14	2026-12-25 11:38:24.551421+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	public	TABLE_VIEWER
15	2026-12-25 11:38:24.553175+00	\N	\N	\N	\N	\N	postgres	ALLOW_ENDPOINT	SUCCESS	ENDPOINT	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	https://s3.example.test for role Ana Lyst	\N	\N
16	2026-12-25 11:38:24.558122+00	7	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	\N	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00000-f4d87f2f-a3cd-4c29-ba2a-1bdc155deaa1.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
17	2026-12-25 11:38:24.568482+00	7	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00000-f4d87f2f-a3cd-4c29-ba2a-1bdc155deaa1.metadata.json	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00001-157ab66e-921b-4dd5-864f-4d8ff32df211.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
18	2026-12-25 11:38:24.571809+00	7	3	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00001-157ab66e-921b-4dd5-864f-4d8ff32df211.metadata.json	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00002-b60c6bc4-963b-4fd2-9220-983768bad8ec.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
19	2026-12-25 11:38:24.576812+00	7	4	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00002-b60c6bc4-963b-4fd2-9220-983768bad8ec.metadata.json	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00003-99e76d3f-5f7e-4db7-8c3f-943b3cf76f74.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
20	2026-12-25 11:38:24.578988+00	8	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.old	\N	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/metadata/00000-a848c162-cca8-4716-9281-3cfd88bd4043.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
21	2026-12-25 11:38:24.587015+00	8	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/metadata/00000-a848c162-cca8-4716-9281-3cfd88bd4043.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
22	2026-12-25 11:38:24.594109+00	9	1	\N	\N	\N	postgres	REGISTER	SUCCESS	TABLE	oh	/wh/oh/sales.heir	\N	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/metadata/00000-a848c162-cca8-4716-9281-3cfd88bd4043.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
23	2026-12-25 11:38:24.605569+00	10	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	\N	file:///var/tmp/openhouse-release/sales/gone-8de379d5-23d4-4061-b60c-63ed3322cde9/metadata/00000-3304dc01-0f6a-4ef4-9563-623cbf056d02.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
24	2026-12-25 11:38:24.606441+00	10	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-8de379d5-23d4-4061-b60c-63ed3322cde9/metadata/00000-3304dc01-0f6a-4ef4-9563-623cbf056d02.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
25	2026-12-25 11:38:24.607142+00	9	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/metadata/00000-a848c162-cca8-4716-9281-3cfd88bd4043.metadata.json	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/metadata/00000-a848c162-cca8-4716-9281-3cfd88bd4043.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
26	2026-12-25 11:38:24.675527+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 2 of role "Ana Lyst"	\N	\N
27	2026-12-25 11:38:24.686726+00	\N	\N	\N	Ana Lyst	403	Ana Lyst	DELETE	FAILED	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	rest	\N	\N	42501	permission denied for table sales.orders: DELETE_TABLE is needed	\N	\N
\.


--
-- Data for Name: audit_horizon; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.audit_horizon (only_row, id, occurred_at) FROM stdin;
t	1	2026-12-23 11:38:24.620446+00
\.


--
-- Data for Name: commit_hooks; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.commit_hooks (added_at, role, schema, name, fingerprint) FROM stdin;
2026-12-25 11:38:24.617655+00	postgres	public	allow	46141373a785a4143a3999fde3feca4bd3d48f951fe85fb5b58da6e57f091ca5
\.


--
-- Data for Name: deletions; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.deletions (id, queued_by, queued_at, waits_from, failures, warehouse, ident, location, last_error) FROM stdin;
1	744	2026-12-25 11:38:24.571208+00	2026-12-25 11:38:24.57116+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00000-f4d87f2f-a3cd-4c29-ba2a-1bdc155deaa1.metadata.json	\N
2	744	2026-12-25 11:38:24.576658+00	2026-12-25 11:38:24.576649+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00001-157ab66e-921b-4dd5-864f-4d8ff32df211.metadata.json	\N
\.


--
-- Data for Name: dropped_tables; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.dropped_tables (id, namespace_id, version, history_digest, created_at, updated_at, kind, is_replica, is_replicated, is_mirrored, warehouse, key, ident, place, creator, metadata_location, previous_location, policies, column_defaults, head, ancestors, dropped_at, dropped_by, expires_at, purge, next_attempt_at, failures, last_error, purged_at) FROM stdin;
8	2	1	0	2026-12-25 11:38:24.578+00	2026-12-25 11:38:24.578799+00	t	f	f	f	oh	salesold	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/	postgres	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/metadata/00000-a848c162-cca8-4716-9281-3cfd88bd4043.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"651c8aa5-f4ea-442c-8c18-344fbac1158c","location":"file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c","last-sequence-number":0,"last-updated-ms":1798198704578,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 11:38:24.584+00	postgres	2081-09-27 11:38:24.584+00	t	2081-09-27 11:38:24.584+00	0	\N	\N
10	2	1	0	2026-12-25 11:38:24.604+00	2026-12-25 11:38:24.605458+00	t	f	f	f	oh	salesgone	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-8de379d5-23d4-4061-b60c-63ed3322cde9/	postgres	file:///var/tmp/openhouse-release/sales/gone-8de379d5-23d4-4061-b60c-63ed3322cde9/metadata/00000-3304dc01-0f6a-4ef4-9563-623cbf056d02.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"8de379d5-23d4-4061-b60c-63ed3322cde9","location":"file:///var/tmp/openhouse-release/sales/gone-8de379d5-23d4-4061-b60c-63ed3322cde9","last-sequence-number":0,"last-updated-ms":1798198704604,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 11:38:24.606+00	postgres	2081-09-27 11:38:24.606+00	f	2081-09-27 11:38:24.606+00	0	\N	\N
\.


--
-- Data for Name: grants; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.grants (object_id, granted_at, expires_at, grantee, role, grantor, lineage, properties) FROM stdin;
4	2026-12-25 11:38:24.550233+00	\N	"Ana Lyst"	TABLE_VIEWER	postgres	{1,2,4}	{}
4	2026-12-25 11:38:24.551358+00	\N	-	TABLE_VIEWER	postgres	{1,2,4}	{}
\.


--
-- Data for Name: heirs; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.heirs (dropped_id, heir_id) FROM stdin;
8	9
\.


--
-- Data for Name: history; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.history (table_id, "position", snapshot_id, timestamp_ms, list, entry) FROM stdin;
4	1	4805181972377133131	1798198704329	s	{"sequence-number":1,"snapshot-id":4805181972377133131,"timestamp-ms":1798198704329,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"1","total-delete-files":"0","total-records":"2","total-files-size":"598","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/snap-4805181972377133131-0-cf3c070e-a3ba-4e19-8428-5dd52e0c7ada.avro","schema-id":0}
4	1	4805181972377133131	1798198704329	l	{"timestamp-ms":1798198704329,"snapshot-id":4805181972377133131}
4	1	0	1798198704236	m	{"timestamp-ms":1798198704236,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00000-fdae9b9d-ef65-4b39-86ae-d1bea802c375.metadata.json"}
4	2	1205233872091765409	1798198704413	s	{"sequence-number":2,"snapshot-id":1205233872091765409,"parent-snapshot-id":4805181972377133131,"timestamp-ms":1798198704413,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"2","total-delete-files":"0","total-records":"4","total-files-size":"1196","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/snap-1205233872091765409-0-3fc4c06c-7fe3-4a99-a38d-3f978158def2.avro","schema-id":0}
4	2	1205233872091765409	1798198704413	l	{"timestamp-ms":1798198704413,"snapshot-id":1205233872091765409}
4	2	0	1798198704335	m	{"timestamp-ms":1798198704335,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00001-d6079997-8db8-4ed0-9176-150c1cb43a03.metadata.json"}
4	3	0	1798198704423	m	{"timestamp-ms":1798198704423,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00002-7893cadf-33af-4dd7-881f-f303eb442c85.metadata.json"}
7	1	0	1798198704568	m	{"timestamp-ms":1798198704568,"metadata-file":"file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00002-b60c6bc4-963b-4fd2-9220-983768bad8ec.metadata.json"}
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.idempotency_keys (key, created_at, role, request_hash, sqlstate, content, relation_id, warehouse, metadata_location, staged) FROM stdin;
01890a5d-ac96-774b-bcce-b302099a8057	2026-12-25 11:38:24.455693+00	postgres	\\x1303ba31ceec9ede0f75212a728689bf6f7c8c70739f973804044c8e7320b0e7	\N	{"namespace":["keyed"],"properties":{"location":"file:///var/tmp/openhouse-release/keyed"}}	\N	\N	\N	f
\.


--
-- Data for Name: namespaces; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.namespaces (id, warehouse, parent_id, ancestors, key, ident, place, properties, created_at) FROM stdin;
2	oh	1	{1}	sales	/wh/oh/sales	file:///var/tmp/openhouse-release/sales/	{}	2026-12-25 11:38:23.827603+00
3	oh	2	{1,2}	salesv2.größe	/wh/oh/sales."v2.größe"	file:///var/tmp/openhouse-release/sales/v2_gr____e.2eb685303764a062/	{"owner":"ops"}	2026-12-25 11:38:23.829738+00
5	oh	1	{1}	keyed	/wh/oh/keyed	file:///var/tmp/openhouse-release/keyed/	{}	2026-12-25 11:38:24.456712+00
\.


--
-- Data for Name: origins; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.origins (id, system_identifier, database, paused) FROM stdin;
6bbc85b3-617b-4201-be9f-d24705193fd3	7723204596596884328	16384	f
\.


--
-- Data for Name: other_places; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.other_places (relation_id, place) FROM stdin;
7	file:///var/tmp/openhouse-release/elsewhere/
\.


--
-- Data for Name: read_bridge_rules; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.read_bridge_rules (warehouse, database_pattern, table_pattern) FROM stdin;
oh	sales	*
\.


--
-- Data for Name: relations; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.relations (id, namespace_id, version, history_digest, created_at, updated_at, kind, is_replica, is_replicated, is_mirrored, warehouse, key, ident, place, creator, metadata_location, previous_location, policies, column_defaults, head) FROM stdin;
4	2	5	-3105049941836047852	2026-12-25 11:38:24.235+00	2026-12-25 11:38:24.527552+00	t	f	f	f	oh	salesorders	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/	postgres	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00003-c34f635b-1fa3-4df8-8945-f70ce6a4e007.metadata.json	file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6/metadata/00002-7893cadf-33af-4dd7-881f-f303eb442c85.metadata.json	\N	{"1":0}	{"format-version":2,"table-uuid":"4647b17d-0d70-4370-950d-c15519ac65a6","location":"file:///var/tmp/openhouse-release/sales/orders-4647b17d-0d70-4370-950d-c15519ac65a6","last-sequence-number":2,"last-updated-ms":1798198704437,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":1205233872091765409,"refs":{"main":{"snapshot-id":1205233872091765409,"type":"branch"},"v1":{"snapshot-id":1205233872091765409,"type":"tag"}},"statistics":[],"partition-statistics":[]}
6	2	1	0	2026-12-25 11:38:24.537+00	2026-12-25 11:38:24.539784+00	v	f	f	f	oh	saleslarge	/wh/oh/sales.large	file:///var/tmp/openhouse-release/sales/large-ca4252e6-84df-430a-a800-108a63d7c807/	postgres	file:///var/tmp/openhouse-release/sales/large-ca4252e6-84df-430a-a800-108a63d7c807/metadata/00000-096c77da-fce0-48a4-851d-e66224fa4156.gz.metadata.json	\N	\N	\N	{"view-uuid":"ca4252e6-84df-430a-a800-108a63d7c807","format-version":1,"location":"file:///var/tmp/openhouse-release/sales/large-ca4252e6-84df-430a-a800-108a63d7c807","properties":{},"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"current-version-id":1,"versions":[{"version-id":1,"timestamp-ms":1798198704536,"schema-id":0,"summary":{},"default-namespace":["sales"],"representations":[{"type":"sql","sql":"SELECT 1","dialect":"spark"}]}],"version-log":[{"timestamp-ms":1798198704536,"version-id":1}]}
7	2	4	5939073215109766312	2026-12-25 11:38:24.556+00	2026-12-25 11:38:24.576745+00	t	f	f	f	oh	salesbusy	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/	postgres	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00003-99e76d3f-5f7e-4db7-8c3f-943b3cf76f74.metadata.json	file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29/metadata/00002-b60c6bc4-963b-4fd2-9220-983768bad8ec.metadata.json	\N	\N	{"format-version":2,"table-uuid":"86ab453d-646b-45ae-a2d1-43af7ab10e29","location":"file:///var/tmp/openhouse-release/sales/busy-86ab453d-646b-45ae-a2d1-43af7ab10e29","last-sequence-number":0,"last-updated-ms":1798198704572,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd","write.data.path":"file:///var/tmp/openhouse-release/elsewhere","maintenance.ORPHAN_FILES_DELETION.enabled":"true","write.metadata.delete-after-commit.enabled":"true","write.metadata.previous-versions-max":"1","n":"3"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
9	2	2	0	2026-12-25 11:38:24.593+00	2026-12-25 11:38:24.60709+00	t	f	f	f	oh	salesheir	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/	postgres	file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c/metadata/00000-a848c162-cca8-4716-9281-3cfd88bd4043.metadata.json	\N	{"sharingEnabled":true}	\N	{"format-version":2,"table-uuid":"651c8aa5-f4ea-442c-8c18-344fbac1158c","location":"file:///var/tmp/openhouse-release/sales/old-651c8aa5-f4ea-442c-8c18-344fbac1158c","last-sequence-number":0,"last-updated-ms":1798198704578,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
\.


--
-- Data for Name: schedule; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.schedule (table_id, due_at, started_at, finished_at, queued_files, failures, job, last_error) FROM stdin;
7	2026-12-26 11:38:24.564883+00	\N	\N	\N	0	ORPHAN_FILES_DELETION	\N
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.tokens (id, role, name, created_at, created_by, expires_at, hash, proof_hash, signing_key) FROM stdin;
1	postgres	\N	2026-12-25 11:38:21.877485+00	postgres	infinity	\\x723dcfb5dde35e6730921aaf5d80bffa4f3b06e040c935eba4817804345d7e35	\\x7962a27af1157fc465213799f6694b7219b6b3e0b7350cebc65357ac427f81e5	\\x75df7d276c5c7f871cd304710dd1cd40ef667bdbc33aed6c186909a8fe7fbee7
2	"Ana Lyst"	\N	2026-12-25 11:38:24.674829+00	postgres	infinity	\\xdff88d8efc66f2b773efcd71b55cfc7807ec56d58c13d19a09f77efeff2d7530	\\xd677a104f7c14180e0c48d28d71d1ef0744a5f59c8e8f7f3d8ee8f0f808ed13c	\\x352f2709b74dc74604132c578d199563cf60e79ba3674c385aea7fc647cde117
\.


--
-- Data for Name: warehouse_secrets; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.warehouse_secrets (warehouse_id, secrets) FROM stdin;
1	{}
\.


--
-- Data for Name: warehouses; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.warehouses (id, name, ident, location, root, options, self_service, is_default, created_at, origin) FROM stdin;
1	oh	/wh/oh	file:///var/tmp/openhouse-release	file:///var/tmp/openhouse-release	{}	f	t	2026-12-25 11:38:20.284191+00	6bbc85b3-617b-4201-be9f-d24705193fd3
\.


--
-- Name: audit_id_seq; Type: SEQUENCE SET; Schema: openhouse; Owner: postgres
--

SELECT pg_catalog.setval('openhouse.audit_id_seq', 27, true);


--
-- Name: deletions_id_seq; Type: SEQUENCE SET; Schema: openhouse; Owner: postgres
--

SELECT pg_catalog.setval('openhouse.deletions_id_seq', 2, true);


--
-- Name: object_ids; Type: SEQUENCE SET; Schema: openhouse; Owner: postgres
--

SELECT pg_catalog.setval('openhouse.object_ids', 10, true);


--
-- Name: tokens_id_seq; Type: SEQUENCE SET; Schema: openhouse; Owner: postgres
--

SELECT pg_catalog.setval('openhouse.tokens_id_seq', 2, true);


--
-- PostgreSQL database dump complete
--
