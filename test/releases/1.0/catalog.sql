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
2	2026-12-25 12:48:51.455265+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 1 of role "postgres"	\N	\N
3	2026-12-25 12:48:52.589266+00	2	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales	\N	\N	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
4	2026-12-25 12:48:52.589894+00	3	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales."v2.größe"	\N	\N	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
5	2026-12-25 12:48:52.738985+00	4	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00000-dc9b2609-eb98-4c0c-9da0-5454d4285fe1.metadata.json	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
6	2026-12-25 12:48:52.899173+00	4	2	4358326755682594111	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00000-dc9b2609-eb98-4c0c-9da0-5454d4285fe1.metadata.json	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00001-4126bcee-ebfe-47b8-88c1-1a9191e7e3be.metadata.json	main	{main}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
7	2026-12-25 12:48:52.94923+00	4	3	2744162091787672540	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00001-4126bcee-ebfe-47b8-88c1-1a9191e7e3be.metadata.json	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00002-53e2c81c-caf7-4163-bd50-cfec5ef29f5b.metadata.json	main	{main}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
8	2026-12-25 12:48:52.957556+00	4	4	2744162091787672540	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00002-53e2c81c-caf7-4163-bd50-cfec5ef29f5b.metadata.json	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00003-676296aa-180d-4a53-8e44-a9608f962065.metadata.json	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
9	2026-12-25 12:48:52.960841+00	5	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/keyed	\N	\N	\N	{}	rest	\N	\N	\N	\N	\N	\N
10	2026-12-25 12:48:53.005389+00	1	\N	\N	\N	\N	postgres	ADD_READ_BRIDGE_RULE	SUCCESS	WAREHOUSE	oh	/wh/oh	\N	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
11	2026-12-25 12:48:53.008952+00	4	5	2744162091787672540	\N	\N	postgres	SET_COLUMN_DEFAULT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00003-676296aa-180d-4a53-8e44-a9608f962065.metadata.json	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00003-676296aa-180d-4a53-8e44-a9608f962065.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
12	2026-12-25 12:48:53.015198+00	6	1	\N	\N	\N	postgres	CREATE	SUCCESS	VIEW	oh	/wh/oh/sales.large	\N	file:///var/tmp/openhouse-release/sales/large-4e48cb90-eac6-4b0f-af91-b73cd274920b/metadata/00000-d943ba65-2940-4d18-8c52-36891c3f8296.gz.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
13	2026-12-25 12:48:53.022672+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	Ana Lyst	TABLE_VIEWER
14	2026-12-25 12:48:53.023178+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	public	TABLE_VIEWER
15	2026-12-25 12:48:53.023898+00	\N	\N	\N	\N	\N	postgres	ALLOW_ENDPOINT	SUCCESS	ENDPOINT	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	https://s3.example.test for role Ana Lyst	\N	\N
16	2026-12-25 12:48:53.025334+00	7	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	\N	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00000-191ce201-ecb9-4453-9dd4-8f76329ed629.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
17	2026-12-25 12:48:53.034014+00	7	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00000-191ce201-ecb9-4453-9dd4-8f76329ed629.metadata.json	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00001-dc618c25-235c-4b7e-9b83-11c4b8484a99.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
18	2026-12-25 12:48:53.041405+00	7	3	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00001-dc618c25-235c-4b7e-9b83-11c4b8484a99.metadata.json	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00002-f6be8db8-ab6d-416f-a7b5-a85f7c7a8981.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
19	2026-12-25 12:48:53.042206+00	7	4	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00002-f6be8db8-ab6d-416f-a7b5-a85f7c7a8981.metadata.json	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00003-7847ee33-e86d-443c-a74f-2145e3b7abad.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
20	2026-12-25 12:48:53.043437+00	8	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.old	\N	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/metadata/00000-cff1312a-efd4-4f12-a346-99d0ab95c796.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
21	2026-12-25 12:48:53.045614+00	8	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/metadata/00000-cff1312a-efd4-4f12-a346-99d0ab95c796.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
22	2026-12-25 12:48:53.049423+00	9	1	\N	\N	\N	postgres	REGISTER	SUCCESS	TABLE	oh	/wh/oh/sales.heir	\N	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/metadata/00000-cff1312a-efd4-4f12-a346-99d0ab95c796.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
23	2026-12-25 12:48:53.057316+00	10	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	\N	file:///var/tmp/openhouse-release/sales/gone-203c4efd-dc58-4916-b2c7-782f18574d80/metadata/00000-310c057f-dea2-4962-a492-60b72a330086.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
24	2026-12-25 12:48:53.060883+00	10	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-203c4efd-dc58-4916-b2c7-782f18574d80/metadata/00000-310c057f-dea2-4962-a492-60b72a330086.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
25	2026-12-25 12:48:53.061594+00	9	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/metadata/00000-cff1312a-efd4-4f12-a346-99d0ab95c796.metadata.json	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/metadata/00000-cff1312a-efd4-4f12-a346-99d0ab95c796.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
26	2026-12-25 12:48:53.104417+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 2 of role "Ana Lyst"	\N	\N
27	2026-12-25 12:48:53.111429+00	\N	\N	\N	Ana Lyst	403	Ana Lyst	DELETE	FAILED	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	rest	\N	\N	42501	permission denied for table sales.orders: DELETE_TABLE is needed	\N	\N
\.


--
-- Data for Name: audit_horizon; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.audit_horizon (only_row, id, occurred_at) FROM stdin;
t	1	2026-12-23 12:48:53.06989+00
\.


--
-- Data for Name: commit_hooks; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.commit_hooks (added_at, role, schema, name, fingerprint) FROM stdin;
2026-12-25 12:48:53.069389+00	postgres	public	allow	46141373a785a4143a3999fde3feca4bd3d48f951fe85fb5b58da6e57f091ca5
\.


--
-- Data for Name: deletions; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.deletions (id, queued_by, queued_at, waits_from, failures, warehouse, ident, location, last_error) FROM stdin;
1	744	2026-12-25 12:48:53.040804+00	2026-12-25 12:48:53.040751+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00000-191ce201-ecb9-4453-9dd4-8f76329ed629.metadata.json	\N
2	744	2026-12-25 12:48:53.042103+00	2026-12-25 12:48:53.042098+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00001-dc618c25-235c-4b7e-9b83-11c4b8484a99.metadata.json	\N
\.


--
-- Data for Name: dropped_tables; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.dropped_tables (id, namespace_id, version, history_digest, created_at, updated_at, kind, is_replica, is_replicated, is_mirrored, warehouse, key, ident, place, creator, metadata_location, previous_location, policies, column_defaults, head, ancestors, dropped_at, dropped_by, expires_at, purge, next_attempt_at, failures, last_error, purged_at) FROM stdin;
8	2	1	0	2026-12-25 12:48:53.042+00	2026-12-25 12:48:53.04331+00	t	f	f	f	oh	salesold	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/	postgres	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/metadata/00000-cff1312a-efd4-4f12-a346-99d0ab95c796.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"800ba46c-73e3-4818-9a07-6b0df99a447e","location":"file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e","last-sequence-number":0,"last-updated-ms":1798202933042,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 12:48:53.043+00	postgres	2081-09-27 12:48:53.043+00	t	2081-09-27 12:48:53.043+00	0	\N	\N
10	2	1	0	2026-12-25 12:48:53.056+00	2026-12-25 12:48:53.057201+00	t	f	f	f	oh	salesgone	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-203c4efd-dc58-4916-b2c7-782f18574d80/	postgres	file:///var/tmp/openhouse-release/sales/gone-203c4efd-dc58-4916-b2c7-782f18574d80/metadata/00000-310c057f-dea2-4962-a492-60b72a330086.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"203c4efd-dc58-4916-b2c7-782f18574d80","location":"file:///var/tmp/openhouse-release/sales/gone-203c4efd-dc58-4916-b2c7-782f18574d80","last-sequence-number":0,"last-updated-ms":1798202933056,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 12:48:53.06+00	postgres	2081-09-27 12:48:53.06+00	f	2081-09-27 12:48:53.06+00	0	\N	\N
\.


--
-- Data for Name: grants; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.grants (object_id, granted_at, expires_at, grantee, role, grantor, lineage, properties) FROM stdin;
4	2026-12-25 12:48:53.022083+00	\N	"Ana Lyst"	TABLE_VIEWER	postgres	{1,2,4}	{}
4	2026-12-25 12:48:53.02312+00	\N	-	TABLE_VIEWER	postgres	{1,2,4}	{}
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
4	1	4358326755682594111	1798202932885	s	{"sequence-number":1,"snapshot-id":4358326755682594111,"timestamp-ms":1798202932885,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"1","total-delete-files":"0","total-records":"2","total-files-size":"598","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/snap-4358326755682594111-0-b3c552c6-6cae-40f6-9e8f-53c3b280cffc.avro","schema-id":0}
4	1	4358326755682594111	1798202932885	l	{"timestamp-ms":1798202932885,"snapshot-id":4358326755682594111}
4	1	0	1798202932737	m	{"timestamp-ms":1798202932737,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00000-dc9b2609-eb98-4c0c-9da0-5454d4285fe1.metadata.json"}
4	2	2744162091787672540	1798202932940	s	{"sequence-number":2,"snapshot-id":2744162091787672540,"parent-snapshot-id":4358326755682594111,"timestamp-ms":1798202932940,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"2","total-delete-files":"0","total-records":"4","total-files-size":"1196","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/snap-2744162091787672540-0-597a67d1-c93f-4b18-b474-0ba02ce171e1.avro","schema-id":0}
4	2	2744162091787672540	1798202932940	l	{"timestamp-ms":1798202932940,"snapshot-id":2744162091787672540}
4	2	0	1798202932898	m	{"timestamp-ms":1798202932898,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00001-4126bcee-ebfe-47b8-88c1-1a9191e7e3be.metadata.json"}
4	3	0	1798202932948	m	{"timestamp-ms":1798202932948,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00002-53e2c81c-caf7-4163-bd50-cfec5ef29f5b.metadata.json"}
7	1	0	1798202933034	m	{"timestamp-ms":1798202933034,"metadata-file":"file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00002-f6be8db8-ab6d-416f-a7b5-a85f7c7a8981.metadata.json"}
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.idempotency_keys (key, created_at, role, request_hash, sqlstate, content, relation_id, warehouse, metadata_location, staged) FROM stdin;
01890a5d-ac96-774b-bcce-b302099a8057	2026-12-25 12:48:52.959771+00	postgres	\\x1303ba31ceec9ede0f75212a728689bf6f7c8c70739f973804044c8e7320b0e7	\N	{"namespace":["keyed"],"properties":{"location":"file:///var/tmp/openhouse-release/keyed"}}	\N	\N	\N	f
\.


--
-- Data for Name: namespaces; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.namespaces (id, warehouse, parent_id, ancestors, key, ident, place, properties, created_at) FROM stdin;
2	oh	1	{1}	sales	/wh/oh/sales	file:///var/tmp/openhouse-release/sales/	{}	2026-12-25 12:48:52.580085+00
3	oh	2	{1,2}	salesv2.größe	/wh/oh/sales."v2.größe"	file:///var/tmp/openhouse-release/sales/v2_gr____e.2eb685303764a062/	{"owner":"ops"}	2026-12-25 12:48:52.589837+00
5	oh	1	{1}	keyed	/wh/oh/keyed	file:///var/tmp/openhouse-release/keyed/	{}	2026-12-25 12:48:52.960768+00
\.


--
-- Data for Name: origins; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.origins (id, system_identifier, database, paused) FROM stdin;
8acb0e68-ab71-4a2b-9d28-5f27b4213b27	7723222766712715611	16384	f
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
4	2	5	-3128620569019410560	2026-12-25 12:48:52.737+00	2026-12-25 12:48:53.008741+00	t	f	f	f	oh	salesorders	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/	postgres	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00003-676296aa-180d-4a53-8e44-a9608f962065.metadata.json	file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e/metadata/00002-53e2c81c-caf7-4163-bd50-cfec5ef29f5b.metadata.json	\N	{"1":0}	{"format-version":2,"table-uuid":"18865b57-6a7f-4a35-97a1-f402389c8c9e","location":"file:///var/tmp/openhouse-release/sales/orders-18865b57-6a7f-4a35-97a1-f402389c8c9e","last-sequence-number":2,"last-updated-ms":1798202932957,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":2744162091787672540,"refs":{"main":{"snapshot-id":2744162091787672540,"type":"branch"},"v1":{"snapshot-id":2744162091787672540,"type":"tag"}},"statistics":[],"partition-statistics":[]}
6	2	1	0	2026-12-25 12:48:53.013+00	2026-12-25 12:48:53.015074+00	v	f	f	f	oh	saleslarge	/wh/oh/sales.large	file:///var/tmp/openhouse-release/sales/large-4e48cb90-eac6-4b0f-af91-b73cd274920b/	postgres	file:///var/tmp/openhouse-release/sales/large-4e48cb90-eac6-4b0f-af91-b73cd274920b/metadata/00000-d943ba65-2940-4d18-8c52-36891c3f8296.gz.metadata.json	\N	\N	\N	{"view-uuid":"4e48cb90-eac6-4b0f-af91-b73cd274920b","format-version":1,"location":"file:///var/tmp/openhouse-release/sales/large-4e48cb90-eac6-4b0f-af91-b73cd274920b","properties":{},"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"current-version-id":1,"versions":[{"version-id":1,"timestamp-ms":1798202933012,"schema-id":0,"summary":{},"default-namespace":["sales"],"representations":[{"type":"sql","sql":"SELECT 1","dialect":"spark"}]}],"version-log":[{"timestamp-ms":1798202933012,"version-id":1}]}
7	2	4	989010680080437659	2026-12-25 12:48:53.024+00	2026-12-25 12:48:53.042162+00	t	f	f	f	oh	salesbusy	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/	postgres	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00003-7847ee33-e86d-443c-a74f-2145e3b7abad.metadata.json	file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e/metadata/00002-f6be8db8-ab6d-416f-a7b5-a85f7c7a8981.metadata.json	\N	\N	{"format-version":2,"table-uuid":"ce8b777e-b29d-4a4b-88da-729d8bc9f07e","location":"file:///var/tmp/openhouse-release/sales/busy-ce8b777e-b29d-4a4b-88da-729d8bc9f07e","last-sequence-number":0,"last-updated-ms":1798202933041,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd","write.data.path":"file:///var/tmp/openhouse-release/elsewhere","maintenance.ORPHAN_FILES_DELETION.enabled":"true","write.metadata.delete-after-commit.enabled":"true","write.metadata.previous-versions-max":"1","n":"3"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
9	2	2	0	2026-12-25 12:48:53.048+00	2026-12-25 12:48:53.061538+00	t	f	f	f	oh	salesheir	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/	postgres	file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e/metadata/00000-cff1312a-efd4-4f12-a346-99d0ab95c796.metadata.json	\N	{"sharingEnabled":true}	\N	{"format-version":2,"table-uuid":"800ba46c-73e3-4818-9a07-6b0df99a447e","location":"file:///var/tmp/openhouse-release/sales/old-800ba46c-73e3-4818-9a07-6b0df99a447e","last-sequence-number":0,"last-updated-ms":1798202933042,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
\.


--
-- Data for Name: schedule; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.schedule (table_id, due_at, started_at, finished_at, queued_files, failures, job, last_error) FROM stdin;
7	2026-12-26 12:48:53.026615+00	\N	\N	\N	0	ORPHAN_FILES_DELETION	\N
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.tokens (id, role, name, created_at, created_by, expires_at, hash, proof_hash, signing_key) FROM stdin;
1	postgres	\N	2026-12-25 12:48:51.454356+00	postgres	infinity	\\x46f2b5112c51bc7868beb4dd9415ea1a5766d6193d58b75af3e01751f239e88a	\\x1d4d8733e8020ebbcb892592a77d5daf3c7ddab034c262350928631bc78bd87f	\\xc23d810734418d487afdfab11b043daa363bed78fa27e1fb3b213ca6fda8b747
2	"Ana Lyst"	\N	2026-12-25 12:48:53.103965+00	postgres	infinity	\\xd9853b2e9448f45a15de97583f85e3eff2744b8f79c8a84aa3457079d512a829	\\x4c55d23b35ba1f37f38fdfb90e21bef7337c9c575b9da86881bbcf5cffe47d64	\\x2503075baa3f8e3e919b564c0f19e750dd6bc763df2cf0a5979c763dfcda9f1a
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
1	oh	/wh/oh	file:///var/tmp/openhouse-release	file:///var/tmp/openhouse-release	{}	f	t	2026-12-25 12:48:49.898564+00	8acb0e68-ab71-4a2b-9d28-5f27b4213b27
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
