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
2	2026-12-25 11:34:54.237756+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 1 of role "postgres"	\N	\N
3	2026-12-25 11:35:00.509306+00	2	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales	\N	\N	\N	{}	iceberg	PyIceberg/0.12.0	\N	\N	\N	\N	\N
4	2026-12-25 11:35:00.510242+00	3	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales."v2.größe"	\N	\N	\N	{}	iceberg	PyIceberg/0.12.0	\N	\N	\N	\N	\N
5	2026-12-25 11:35:01.577513+00	4	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00000-5f89ccd8-267c-42da-8472-6ce023ba1d2e.metadata.json	\N	{}	iceberg	PyIceberg/0.12.0	\N	\N	\N	\N	\N
6	2026-12-25 11:35:02.001391+00	4	2	4802795383776194793	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00000-5f89ccd8-267c-42da-8472-6ce023ba1d2e.metadata.json	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00001-9bbd5bc3-12e8-4599-92cc-2013630c8a8a.metadata.json	main	{main}	iceberg	PyIceberg/0.12.0	\N	\N	\N	\N	\N
7	2026-12-25 11:35:02.145642+00	4	3	2329929192045229719	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00001-9bbd5bc3-12e8-4599-92cc-2013630c8a8a.metadata.json	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00002-ea61114c-8a98-4b95-becf-6f7d5abe8ec7.metadata.json	main	{main}	iceberg	PyIceberg/0.12.0	\N	\N	\N	\N	\N
8	2026-12-25 11:35:02.161933+00	4	4	2329929192045229719	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00002-ea61114c-8a98-4b95-becf-6f7d5abe8ec7.metadata.json	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00003-09da03f5-8475-4268-99b6-f4f26ac75de1.metadata.json	\N	{}	iceberg	PyIceberg/0.12.0	\N	\N	\N	\N	\N
9	2026-12-25 11:35:02.168192+00	5	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/keyed	\N	\N	\N	{}	iceberg	\N	\N	\N	\N	\N	\N
10	2026-12-25 11:35:02.252196+00	1	\N	\N	\N	\N	postgres	ADD_READ_BRIDGE_RULE	SUCCESS	WAREHOUSE	oh	/wh/oh	\N	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
11	2026-12-25 11:35:02.258528+00	4	5	2329929192045229719	\N	\N	postgres	SET_COLUMN_DEFAULT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00003-09da03f5-8475-4268-99b6-f4f26ac75de1.metadata.json	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00003-09da03f5-8475-4268-99b6-f4f26ac75de1.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
12	2026-12-25 11:35:02.265967+00	6	1	\N	\N	\N	postgres	CREATE	SUCCESS	VIEW	oh	/wh/oh/sales.large	\N	file:///var/tmp/openhouse-release/sales/large-40042283-dee1-4be4-ab89-49fa31806929/metadata/00000-e3fa1c86-2c20-44c3-b46e-d52c4decbabb.gz.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
13	2026-12-25 11:35:02.275281+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	Ana Lyst	TABLE_VIEWER
14	2026-12-25 11:35:02.276686+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	public	TABLE_VIEWER
15	2026-12-25 11:35:02.283646+00	\N	\N	\N	\N	\N	postgres	ALLOW_ENDPOINT	SUCCESS	ENDPOINT	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	https://s3.example.test for role Ana Lyst	\N	\N
16	2026-12-25 11:35:02.291727+00	7	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	\N	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00000-865c9ecc-7b98-4afa-847b-25eeeb122246.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
17	2026-12-25 11:35:02.298118+00	7	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00000-865c9ecc-7b98-4afa-847b-25eeeb122246.metadata.json	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00001-1850e9b6-a32c-47cc-ad58-fc36d6993e13.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
18	2026-12-25 11:35:02.30309+00	7	3	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00001-1850e9b6-a32c-47cc-ad58-fc36d6993e13.metadata.json	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00002-4317f2be-d4c7-4eaa-a61c-78d64360f09a.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
19	2026-12-25 11:35:02.303752+00	7	4	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00002-4317f2be-d4c7-4eaa-a61c-78d64360f09a.metadata.json	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00003-482260e3-8636-434b-a83b-8986af234321.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
20	2026-12-25 11:35:02.306529+00	8	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.old	\N	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/metadata/00000-6cc7bb97-4d96-44b5-ae4c-8760866b6542.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
21	2026-12-25 11:35:02.31033+00	8	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/metadata/00000-6cc7bb97-4d96-44b5-ae4c-8760866b6542.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
22	2026-12-25 11:35:02.31521+00	9	1	\N	\N	\N	postgres	REGISTER	SUCCESS	TABLE	oh	/wh/oh/sales.heir	\N	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/metadata/00000-6cc7bb97-4d96-44b5-ae4c-8760866b6542.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
23	2026-12-25 11:35:02.331661+00	10	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	\N	file:///var/tmp/openhouse-release/sales/gone-284647a0-7018-454b-858c-318318bf778f/metadata/00000-5d420ba6-8616-4820-93bf-435cf91462d0.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
24	2026-12-25 11:35:02.338399+00	10	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-284647a0-7018-454b-858c-318318bf778f/metadata/00000-5d420ba6-8616-4820-93bf-435cf91462d0.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
25	2026-12-25 11:35:02.339742+00	9	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/metadata/00000-6cc7bb97-4d96-44b5-ae4c-8760866b6542.metadata.json	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/metadata/00000-6cc7bb97-4d96-44b5-ae4c-8760866b6542.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
26	2026-12-25 11:35:02.446885+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 2 of role "Ana Lyst"	\N	\N
27	2026-12-25 11:35:02.457897+00	\N	\N	\N	Ana Lyst	403	Ana Lyst	DELETE	FAILED	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	iceberg	\N	\N	42501	permission denied for table sales.orders: DELETE_TABLE is needed	\N	\N
\.


--
-- Data for Name: audit_horizon; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.audit_horizon (only_row, id, occurred_at) FROM stdin;
t	1	2026-12-23 11:35:02.360003+00
\.


--
-- Data for Name: commit_hooks; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.commit_hooks (added_at, role, schema, name, fingerprint) FROM stdin;
2026-12-25 11:35:02.357409+00	postgres	public	allow	46141373a785a4143a3999fde3feca4bd3d48f951fe85fb5b58da6e57f091ca5
\.


--
-- Data for Name: deletions; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.deletions (id, queued_by, queued_at, waits_from, failures, warehouse, ident, location, last_error) FROM stdin;
1	744	2026-12-25 11:35:02.300057+00	2026-12-25 11:35:02.300024+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00000-865c9ecc-7b98-4afa-847b-25eeeb122246.metadata.json	\N
2	744	2026-12-25 11:35:02.303668+00	2026-12-25 11:35:02.303664+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00001-1850e9b6-a32c-47cc-ad58-fc36d6993e13.metadata.json	\N
\.


--
-- Data for Name: dropped_tables; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.dropped_tables (id, namespace_id, version, history_digest, created_at, updated_at, kind, is_replica, is_replicated, is_mirrored, warehouse, key, ident, place, creator, metadata_location, previous_location, policies, column_defaults, head, ancestors, dropped_at, dropped_by, expires_at, purge, next_attempt_at, failures, last_error, purged_at) FROM stdin;
8	2	1	0	2026-12-25 11:35:02.306+00	2026-12-25 11:35:02.306413+00	t	f	f	f	oh	salesold	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/	postgres	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/metadata/00000-6cc7bb97-4d96-44b5-ae4c-8760866b6542.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"b3fcc127-7d5d-4ceb-a677-00a51de81232","location":"file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232","last-sequence-number":0,"last-updated-ms":1798198502306,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 11:35:02.308+00	postgres	2081-09-27 11:35:02.308+00	t	2081-09-27 11:35:02.308+00	0	\N	\N
10	2	1	0	2026-12-25 11:35:02.33+00	2026-12-25 11:35:02.331529+00	t	f	f	f	oh	salesgone	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-284647a0-7018-454b-858c-318318bf778f/	postgres	file:///var/tmp/openhouse-release/sales/gone-284647a0-7018-454b-858c-318318bf778f/metadata/00000-5d420ba6-8616-4820-93bf-435cf91462d0.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"284647a0-7018-454b-858c-318318bf778f","location":"file:///var/tmp/openhouse-release/sales/gone-284647a0-7018-454b-858c-318318bf778f","last-sequence-number":0,"last-updated-ms":1798198502330,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 11:35:02.338+00	postgres	2081-09-27 11:35:02.338+00	f	2081-09-27 11:35:02.338+00	0	\N	\N
\.


--
-- Data for Name: grants; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.grants (object_id, granted_at, expires_at, grantee, role, grantor, lineage, properties) FROM stdin;
4	2026-12-25 11:35:02.274783+00	\N	"Ana Lyst"	TABLE_VIEWER	postgres	{1,2,4}	{}
4	2026-12-25 11:35:02.276623+00	\N	-	TABLE_VIEWER	postgres	{1,2,4}	{}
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
4	1	4802795383776194793	1798198501982	s	{"sequence-number":1,"snapshot-id":4802795383776194793,"timestamp-ms":1798198501982,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"1","total-delete-files":"0","total-records":"2","total-files-size":"598","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/snap-4802795383776194793-0-7b3f3bf4-9323-45de-95fe-23dee09c353a.avro","schema-id":0}
4	1	4802795383776194793	1798198501982	l	{"timestamp-ms":1798198501982,"snapshot-id":4802795383776194793}
4	1	0	1798198501575	m	{"timestamp-ms":1798198501575,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00000-5f89ccd8-267c-42da-8472-6ce023ba1d2e.metadata.json"}
4	2	2329929192045229719	1798198502113	s	{"sequence-number":2,"snapshot-id":2329929192045229719,"parent-snapshot-id":4802795383776194793,"timestamp-ms":1798198502113,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"2","total-delete-files":"0","total-records":"4","total-files-size":"1196","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/snap-2329929192045229719-0-f03a7cc1-da84-47b1-b401-682f352b2db7.avro","schema-id":0}
4	2	2329929192045229719	1798198502113	l	{"timestamp-ms":1798198502113,"snapshot-id":2329929192045229719}
4	2	0	1798198502000	m	{"timestamp-ms":1798198502000,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00001-9bbd5bc3-12e8-4599-92cc-2013630c8a8a.metadata.json"}
4	3	0	1798198502145	m	{"timestamp-ms":1798198502145,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00002-ea61114c-8a98-4b95-becf-6f7d5abe8ec7.metadata.json"}
7	1	0	1798198502298	m	{"timestamp-ms":1798198502298,"metadata-file":"file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00002-4317f2be-d4c7-4eaa-a61c-78d64360f09a.metadata.json"}
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.idempotency_keys (key, created_at, role, request_hash, sqlstate, content, relation_id, warehouse, metadata_location, staged) FROM stdin;
01890a5d-ac96-774b-bcce-b302099a8057	2026-12-25 11:35:02.167142+00	postgres	\\x1303ba31ceec9ede0f75212a728689bf6f7c8c70739f973804044c8e7320b0e7	\N	{"namespace":["keyed"],"properties":{"location":"file:///var/tmp/openhouse-release/keyed"}}	\N	\N	\N	f
\.


--
-- Data for Name: namespaces; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.namespaces (id, warehouse, parent_id, ancestors, key, ident, place, properties, created_at) FROM stdin;
2	oh	1	{1}	sales	/wh/oh/sales	file:///var/tmp/openhouse-release/sales/	{}	2026-12-25 11:35:00.503783+00
3	oh	2	{1,2}	salesv2.größe	/wh/oh/sales."v2.größe"	file:///var/tmp/openhouse-release/sales/v2_gr____e.2eb685303764a062/	{"owner":"ops"}	2026-12-25 11:35:00.510154+00
5	oh	1	{1}	keyed	/wh/oh/keyed	file:///var/tmp/openhouse-release/keyed/	{}	2026-12-25 11:35:02.16808+00
\.


--
-- Data for Name: origins; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.origins (id, system_identifier, database, paused) FROM stdin;
23c38466-92a1-40c5-99a6-9cfa7f6e959a	7723203692521354430	16384	f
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
4	2	5	-7617106311875012378	2026-12-25 11:35:01.574+00	2026-12-25 11:35:02.258331+00	t	f	f	f	oh	salesorders	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/	postgres	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00003-09da03f5-8475-4268-99b6-f4f26ac75de1.metadata.json	file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d/metadata/00002-ea61114c-8a98-4b95-becf-6f7d5abe8ec7.metadata.json	\N	{"1":0}	{"format-version":2,"table-uuid":"b3472e26-0373-4823-bc03-e8e8a140f08d","location":"file:///var/tmp/openhouse-release/sales/orders-b3472e26-0373-4823-bc03-e8e8a140f08d","last-sequence-number":2,"last-updated-ms":1798198502161,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":2329929192045229719,"refs":{"main":{"snapshot-id":2329929192045229719,"type":"branch"},"v1":{"snapshot-id":2329929192045229719,"type":"tag"}},"statistics":[],"partition-statistics":[]}
6	2	1	0	2026-12-25 11:35:02.264+00	2026-12-25 11:35:02.265859+00	v	f	f	f	oh	saleslarge	/wh/oh/sales.large	file:///var/tmp/openhouse-release/sales/large-40042283-dee1-4be4-ab89-49fa31806929/	postgres	file:///var/tmp/openhouse-release/sales/large-40042283-dee1-4be4-ab89-49fa31806929/metadata/00000-e3fa1c86-2c20-44c3-b46e-d52c4decbabb.gz.metadata.json	\N	\N	\N	{"view-uuid":"40042283-dee1-4be4-ab89-49fa31806929","format-version":1,"location":"file:///var/tmp/openhouse-release/sales/large-40042283-dee1-4be4-ab89-49fa31806929","properties":{},"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"current-version-id":1,"versions":[{"version-id":1,"timestamp-ms":1798198502263,"schema-id":0,"summary":{},"default-namespace":["sales"],"representations":[{"type":"sql","sql":"SELECT 1","dialect":"spark"}]}],"version-log":[{"timestamp-ms":1798198502263,"version-id":1}]}
7	2	4	5469320364866872792	2026-12-25 11:35:02.29+00	2026-12-25 11:35:02.303722+00	t	f	f	f	oh	salesbusy	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/	postgres	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00003-482260e3-8636-434b-a83b-8986af234321.metadata.json	file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a/metadata/00002-4317f2be-d4c7-4eaa-a61c-78d64360f09a.metadata.json	\N	\N	{"format-version":2,"table-uuid":"43fda682-79c6-4826-9837-10c4c9eb2a2a","location":"file:///var/tmp/openhouse-release/sales/busy-43fda682-79c6-4826-9837-10c4c9eb2a2a","last-sequence-number":0,"last-updated-ms":1798198502303,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd","write.data.path":"file:///var/tmp/openhouse-release/elsewhere","maintenance.ORPHAN_FILES_DELETION.enabled":"true","write.metadata.delete-after-commit.enabled":"true","write.metadata.previous-versions-max":"1","n":"3"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
9	2	2	0	2026-12-25 11:35:02.314+00	2026-12-25 11:35:02.339677+00	t	f	f	f	oh	salesheir	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/	postgres	file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232/metadata/00000-6cc7bb97-4d96-44b5-ae4c-8760866b6542.metadata.json	\N	{"sharingEnabled":true}	\N	{"format-version":2,"table-uuid":"b3fcc127-7d5d-4ceb-a677-00a51de81232","location":"file:///var/tmp/openhouse-release/sales/old-b3fcc127-7d5d-4ceb-a677-00a51de81232","last-sequence-number":0,"last-updated-ms":1798198502306,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
\.


--
-- Data for Name: schedule; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.schedule (table_id, due_at, started_at, finished_at, queued_files, failures, job, last_error) FROM stdin;
7	2026-12-26 11:35:02.293767+00	\N	\N	\N	0	ORPHAN_FILES_DELETION	\N
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.tokens (id, role, name, created_at, created_by, expires_at, hash, proof_hash, signing_key) FROM stdin;
1	postgres	\N	2026-12-25 11:34:54.236813+00	postgres	infinity	\\x20d3fea665f38a113368adbf245e01e525ab9360768d338bea3e48572a908a2d	\\x8b28b3b520bdcff212493eb0d4e11ea16ff56692fdb43752a7ee53dce2a9844a	\\xd9a40514b52d382235526936dfebfa0b58b5fc800dbbdeb953a4c4f0c067b2aa
2	"Ana Lyst"	\N	2026-12-25 11:35:02.446368+00	postgres	infinity	\\x1ca932621d426fa8fe2ab871b7409452f7f731974b62ce77d533c5d298fb2dd3	\\x94a2ed55e617eb47cc58aacfc328e6471273741601976e995e8eb0f4dbfec6ed	\\x5d7c63718f4958fb50a314b529b5038b5ff06d158905b342e17adce0ceccebd1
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
1	oh	/wh/oh	file:///var/tmp/openhouse-release	file:///var/tmp/openhouse-release	{}	f	t	2026-12-25 11:34:52.406309+00	23c38466-92a1-40c5-99a6-9cfa7f6e959a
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
