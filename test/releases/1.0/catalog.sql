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
2	2026-12-25 12:17:01.569904+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 1 of role "postgres"	\N	\N
3	2026-12-25 12:17:02.924241+00	2	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales	\N	\N	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
4	2026-12-25 12:17:02.929265+00	3	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/sales."v2.größe"	\N	\N	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
5	2026-12-25 12:17:03.175215+00	4	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00000-6e77a379-109c-4bf4-bef1-e316d65d3c11.metadata.json	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
6	2026-12-25 12:17:03.287164+00	4	2	933332003734162153	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00000-6e77a379-109c-4bf4-bef1-e316d65d3c11.metadata.json	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00001-c32201a7-03b7-46c1-a518-671822c0be26.metadata.json	main	{main}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
7	2026-12-25 12:17:03.322554+00	4	3	877930307175824345	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00001-c32201a7-03b7-46c1-a518-671822c0be26.metadata.json	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00002-85483f78-e75e-4070-bb3f-9bdbf2c02d86.metadata.json	main	{main}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
8	2026-12-25 12:17:03.329012+00	4	4	877930307175824345	\N	\N	postgres	COMMIT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00002-85483f78-e75e-4070-bb3f-9bdbf2c02d86.metadata.json	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00003-f49661fd-cf8f-4a5d-94b8-a9fe8c678d2c.metadata.json	\N	{}	rest	PyIceberg/0.12.0	\N	\N	\N	\N	\N
9	2026-12-25 12:17:03.331997+00	5	\N	\N	\N	\N	postgres	CREATE	SUCCESS	NAMESPACE	oh	/wh/oh/keyed	\N	\N	\N	{}	rest	\N	\N	\N	\N	\N	\N
10	2026-12-25 12:17:03.367824+00	1	\N	\N	\N	\N	postgres	ADD_READ_BRIDGE_RULE	SUCCESS	WAREHOUSE	oh	/wh/oh	\N	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
11	2026-12-25 12:17:03.374685+00	4	5	877930307175824345	\N	\N	postgres	SET_COLUMN_DEFAULT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00003-f49661fd-cf8f-4a5d-94b8-a9fe8c678d2c.metadata.json	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00003-f49661fd-cf8f-4a5d-94b8-a9fe8c678d2c.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
12	2026-12-25 12:17:03.379317+00	6	1	\N	\N	\N	postgres	CREATE	SUCCESS	VIEW	oh	/wh/oh/sales.large	\N	file:///var/tmp/openhouse-release/sales/large-52f1916c-1bd3-4b55-ba3f-670db2baba2a/metadata/00000-d5d407b8-c2d8-4cf5-8b3a-8d19972839bd.gz.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
13	2026-12-25 12:17:03.385166+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	Ana Lyst	TABLE_VIEWER
14	2026-12-25 12:17:03.385599+00	4	\N	\N	\N	\N	postgres	GRANT	SUCCESS	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	sql	psql	\N	\N	\N	public	TABLE_VIEWER
15	2026-12-25 12:17:03.386259+00	\N	\N	\N	\N	\N	postgres	ALLOW_ENDPOINT	SUCCESS	ENDPOINT	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	https://s3.example.test for role Ana Lyst	\N	\N
16	2026-12-25 12:17:03.387525+00	7	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	\N	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00000-bfd27409-0ef3-4892-9066-f1b50bb04e08.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
17	2026-12-25 12:17:03.394171+00	7	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00000-bfd27409-0ef3-4892-9066-f1b50bb04e08.metadata.json	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00001-c5422754-469b-40b9-b47c-ccf4b4b2b890.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
18	2026-12-25 12:17:03.400882+00	7	3	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00001-c5422754-469b-40b9-b47c-ccf4b4b2b890.metadata.json	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00002-14c370dc-6cd4-4ec7-88ec-76d3a3662d3e.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
19	2026-12-25 12:17:03.401391+00	7	4	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00002-14c370dc-6cd4-4ec7-88ec-76d3a3662d3e.metadata.json	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00003-c2efa486-d314-4b7b-9ef0-6eb1e9dcb546.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
20	2026-12-25 12:17:03.402276+00	8	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.old	\N	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/metadata/00000-d143e9f7-05df-4123-a186-363144e1d9f9.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
21	2026-12-25 12:17:03.404329+00	8	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/metadata/00000-d143e9f7-05df-4123-a186-363144e1d9f9.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
22	2026-12-25 12:17:03.408979+00	9	1	\N	\N	\N	postgres	REGISTER	SUCCESS	TABLE	oh	/wh/oh/sales.heir	\N	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/metadata/00000-d143e9f7-05df-4123-a186-363144e1d9f9.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
23	2026-12-25 12:17:03.412423+00	10	1	\N	\N	\N	postgres	CREATE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	\N	file:///var/tmp/openhouse-release/sales/gone-7ea5fb00-12ad-4d19-aec7-773767454f34/metadata/00000-cc2700af-9214-4d69-9a77-153a7ebcca8e.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
24	2026-12-25 12:17:03.41666+00	10	1	\N	\N	\N	postgres	DELETE	SUCCESS	TABLE	oh	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-7ea5fb00-12ad-4d19-aec7-773767454f34/metadata/00000-cc2700af-9214-4d69-9a77-153a7ebcca8e.metadata.json	\N	\N	{}	sql	psql	\N	\N	\N	\N	\N
25	2026-12-25 12:17:03.417092+00	9	2	\N	\N	\N	postgres	UPDATE	SUCCESS	TABLE	oh	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/metadata/00000-d143e9f7-05df-4123-a186-363144e1d9f9.metadata.json	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/metadata/00000-d143e9f7-05df-4123-a186-363144e1d9f9.metadata.json	\N	{}	sql	psql	\N	\N	\N	\N	\N
26	2026-12-25 12:17:03.454146+00	\N	\N	\N	\N	\N	postgres	CREATE	SUCCESS	TOKEN	\N	\N	\N	\N	\N	{}	sql	psql	\N	\N	token 2 of role "Ana Lyst"	\N	\N
27	2026-12-25 12:17:03.46513+00	\N	\N	\N	Ana Lyst	403	Ana Lyst	DELETE	FAILED	TABLE	oh	/wh/oh/sales.orders	\N	\N	\N	{}	rest	\N	\N	42501	permission denied for table sales.orders: DELETE_TABLE is needed	\N	\N
\.


--
-- Data for Name: audit_horizon; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.audit_horizon (only_row, id, occurred_at) FROM stdin;
t	1	2026-12-23 12:17:03.419746+00
\.


--
-- Data for Name: commit_hooks; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.commit_hooks (added_at, role, schema, name, fingerprint) FROM stdin;
2026-12-25 12:17:03.419424+00	postgres	public	allow	46141373a785a4143a3999fde3feca4bd3d48f951fe85fb5b58da6e57f091ca5
\.


--
-- Data for Name: deletions; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.deletions (id, queued_by, queued_at, waits_from, failures, warehouse, ident, location, last_error) FROM stdin;
1	744	2026-12-25 12:17:03.396329+00	2026-12-25 12:17:03.396302+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00000-bfd27409-0ef3-4892-9066-f1b50bb04e08.metadata.json	\N
2	744	2026-12-25 12:17:03.401323+00	2026-12-25 12:17:03.40132+00	0	oh	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00001-c5422754-469b-40b9-b47c-ccf4b4b2b890.metadata.json	\N
\.


--
-- Data for Name: dropped_tables; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.dropped_tables (id, namespace_id, version, history_digest, created_at, updated_at, kind, is_replica, is_replicated, is_mirrored, warehouse, key, ident, place, creator, metadata_location, previous_location, policies, column_defaults, head, ancestors, dropped_at, dropped_by, expires_at, purge, next_attempt_at, failures, last_error, purged_at) FROM stdin;
8	2	1	0	2026-12-25 12:17:03.401+00	2026-12-25 12:17:03.402164+00	t	f	f	f	oh	salesold	/wh/oh/sales.old	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/	postgres	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/metadata/00000-d143e9f7-05df-4123-a186-363144e1d9f9.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"92818014-aac3-4206-8587-0f56b1eee238","location":"file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238","last-sequence-number":0,"last-updated-ms":1798201023401,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 12:17:03.402+00	postgres	2081-09-27 12:17:03.402+00	t	2081-09-27 12:17:03.402+00	0	\N	\N
10	2	1	0	2026-12-25 12:17:03.411+00	2026-12-25 12:17:03.412353+00	t	f	f	f	oh	salesgone	/wh/oh/sales.gone	file:///var/tmp/openhouse-release/sales/gone-7ea5fb00-12ad-4d19-aec7-773767454f34/	postgres	file:///var/tmp/openhouse-release/sales/gone-7ea5fb00-12ad-4d19-aec7-773767454f34/metadata/00000-cc2700af-9214-4d69-9a77-153a7ebcca8e.metadata.json	\N	\N	\N	{"format-version":2,"table-uuid":"7ea5fb00-12ad-4d19-aec7-773767454f34","location":"file:///var/tmp/openhouse-release/sales/gone-7ea5fb00-12ad-4d19-aec7-773767454f34","last-sequence-number":0,"last-updated-ms":1798201023412,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}	{1,2}	2026-12-25 12:17:03.416+00	postgres	2081-09-27 12:17:03.416+00	f	2081-09-27 12:17:03.416+00	0	\N	\N
\.


--
-- Data for Name: grants; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.grants (object_id, granted_at, expires_at, grantee, role, grantor, lineage, properties) FROM stdin;
4	2026-12-25 12:17:03.384615+00	\N	"Ana Lyst"	TABLE_VIEWER	postgres	{1,2,4}	{}
4	2026-12-25 12:17:03.38553+00	\N	-	TABLE_VIEWER	postgres	{1,2,4}	{}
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
4	1	933332003734162153	1798201023278	s	{"sequence-number":1,"snapshot-id":933332003734162153,"timestamp-ms":1798201023278,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"1","total-delete-files":"0","total-records":"2","total-files-size":"598","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/snap-933332003734162153-0-d2efac21-7540-48b8-9064-5884f6ae9ef4.avro","schema-id":0}
4	1	933332003734162153	1798201023278	l	{"timestamp-ms":1798201023278,"snapshot-id":933332003734162153}
4	1	0	1798201023172	m	{"timestamp-ms":1798201023172,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00000-6e77a379-109c-4bf4-bef1-e316d65d3c11.metadata.json"}
4	2	877930307175824345	1798201023315	s	{"sequence-number":2,"snapshot-id":877930307175824345,"parent-snapshot-id":933332003734162153,"timestamp-ms":1798201023315,"summary":{"operation":"append","added-files-size":"598","added-data-files":"1","added-records":"2","total-data-files":"2","total-delete-files":"0","total-records":"4","total-files-size":"1196","total-position-deletes":"0","total-equality-deletes":"0"},"manifest-list":"file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/snap-877930307175824345-0-30422c90-d60b-4bbc-bebf-f3dfd68762c7.avro","schema-id":0}
4	2	877930307175824345	1798201023315	l	{"timestamp-ms":1798201023315,"snapshot-id":877930307175824345}
4	2	0	1798201023286	m	{"timestamp-ms":1798201023286,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00001-c32201a7-03b7-46c1-a518-671822c0be26.metadata.json"}
4	3	0	1798201023322	m	{"timestamp-ms":1798201023322,"metadata-file":"file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00002-85483f78-e75e-4070-bb3f-9bdbf2c02d86.metadata.json"}
7	1	0	1798201023394	m	{"timestamp-ms":1798201023394,"metadata-file":"file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00002-14c370dc-6cd4-4ec7-88ec-76d3a3662d3e.metadata.json"}
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.idempotency_keys (key, created_at, role, request_hash, sqlstate, content, relation_id, warehouse, metadata_location, staged) FROM stdin;
01890a5d-ac96-774b-bcce-b302099a8057	2026-12-25 12:17:03.331177+00	postgres	\\x1303ba31ceec9ede0f75212a728689bf6f7c8c70739f973804044c8e7320b0e7	\N	{"namespace":["keyed"],"properties":{"location":"file:///var/tmp/openhouse-release/keyed"}}	\N	\N	\N	f
\.


--
-- Data for Name: namespaces; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.namespaces (id, warehouse, parent_id, ancestors, key, ident, place, properties, created_at) FROM stdin;
2	oh	1	{1}	sales	/wh/oh/sales	file:///var/tmp/openhouse-release/sales/	{}	2026-12-25 12:17:02.923104+00
3	oh	2	{1,2}	salesv2.größe	/wh/oh/sales."v2.größe"	file:///var/tmp/openhouse-release/sales/v2_gr____e.2eb685303764a062/	{"owner":"ops"}	2026-12-25 12:17:02.929196+00
5	oh	1	{1}	keyed	/wh/oh/keyed	file:///var/tmp/openhouse-release/keyed/	{}	2026-12-25 12:17:03.3319+00
\.


--
-- Data for Name: origins; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.origins (id, system_identifier, database, paused) FROM stdin;
c3fb9009-4180-4112-a8af-c70660c2b0f9	7723214559749243651	16384	f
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
4	2	5	2630764237359612281	2026-12-25 12:17:03.171+00	2026-12-25 12:17:03.37442+00	t	f	f	f	oh	salesorders	/wh/oh/sales.orders	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/	postgres	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00003-f49661fd-cf8f-4a5d-94b8-a9fe8c678d2c.metadata.json	file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07/metadata/00002-85483f78-e75e-4070-bb3f-9bdbf2c02d86.metadata.json	\N	{"1":0}	{"format-version":2,"table-uuid":"7f896060-7a3a-495b-8d0e-1f7e62344e07","location":"file:///var/tmp/openhouse-release/sales/orders-7f896060-7a3a-495b-8d0e-1f7e62344e07","last-sequence-number":2,"last-updated-ms":1798201023328,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":877930307175824345,"refs":{"main":{"snapshot-id":877930307175824345,"type":"branch"},"v1":{"snapshot-id":877930307175824345,"type":"tag"}},"statistics":[],"partition-statistics":[]}
6	2	1	0	2026-12-25 12:17:03.375+00	2026-12-25 12:17:03.379198+00	v	f	f	f	oh	saleslarge	/wh/oh/sales.large	file:///var/tmp/openhouse-release/sales/large-52f1916c-1bd3-4b55-ba3f-670db2baba2a/	postgres	file:///var/tmp/openhouse-release/sales/large-52f1916c-1bd3-4b55-ba3f-670db2baba2a/metadata/00000-d5d407b8-c2d8-4cf5-8b3a-8d19972839bd.gz.metadata.json	\N	\N	\N	{"view-uuid":"52f1916c-1bd3-4b55-ba3f-670db2baba2a","format-version":1,"location":"file:///var/tmp/openhouse-release/sales/large-52f1916c-1bd3-4b55-ba3f-670db2baba2a","properties":{},"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"current-version-id":1,"versions":[{"version-id":1,"timestamp-ms":1798201023375,"schema-id":0,"summary":{},"default-namespace":["sales"],"representations":[{"type":"sql","sql":"SELECT 1","dialect":"spark"}]}],"version-log":[{"timestamp-ms":1798201023375,"version-id":1}]}
7	2	4	360906825908082717	2026-12-25 12:17:03.386+00	2026-12-25 12:17:03.401362+00	t	f	f	f	oh	salesbusy	/wh/oh/sales.busy	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/	postgres	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00003-c2efa486-d314-4b7b-9ef0-6eb1e9dcb546.metadata.json	file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c/metadata/00002-14c370dc-6cd4-4ec7-88ec-76d3a3662d3e.metadata.json	\N	\N	{"format-version":2,"table-uuid":"28e273bd-2f8c-470b-a78e-373f35fd980c","location":"file:///var/tmp/openhouse-release/sales/busy-28e273bd-2f8c-470b-a78e-373f35fd980c","last-sequence-number":0,"last-updated-ms":1798201023401,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd","write.data.path":"file:///var/tmp/openhouse-release/elsewhere","maintenance.ORPHAN_FILES_DELETION.enabled":"true","write.metadata.delete-after-commit.enabled":"true","write.metadata.previous-versions-max":"1","n":"3"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
9	2	2	0	2026-12-25 12:17:03.408+00	2026-12-25 12:17:03.41706+00	t	f	f	f	oh	salesheir	/wh/oh/sales.heir	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/	postgres	file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238/metadata/00000-d143e9f7-05df-4123-a186-363144e1d9f9.metadata.json	\N	{"sharingEnabled":true}	\N	{"format-version":2,"table-uuid":"92818014-aac3-4206-8587-0f56b1eee238","location":"file:///var/tmp/openhouse-release/sales/old-92818014-aac3-4206-8587-0f56b1eee238","last-sequence-number":0,"last-updated-ms":1798201023401,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":{"write.parquet.compression-codec":"zstd"},"current-snapshot-id":-1,"refs":{},"statistics":[],"partition-statistics":[]}
\.


--
-- Data for Name: schedule; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.schedule (table_id, due_at, started_at, finished_at, queued_files, failures, job, last_error) FROM stdin;
7	2026-12-26 12:17:03.392756+00	\N	\N	\N	0	ORPHAN_FILES_DELETION	\N
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: openhouse; Owner: postgres
--

COPY openhouse.tokens (id, role, name, created_at, created_by, expires_at, hash, proof_hash, signing_key) FROM stdin;
1	postgres	\N	2026-12-25 12:17:01.568521+00	postgres	infinity	\\x1449cf91e34ac2c6b25c5ac0253bdc3a05fd831f3aab580381fb2825ecb4c0fb	\\xbd0330921ec4bd1cd2c118e86d10f0d7a6f384735521f019b8c9440627c4075e	\\x68f1524752e959606da8b482ab3e5b29950457cb768bb6f4432e724b89763d28
2	"Ana Lyst"	\N	2026-12-25 12:17:03.453731+00	postgres	infinity	\\x5e444748fbcf199e5d005ece23421f72513aea6a6f7e78e1d163f010bc1357aa	\\x32740a7b62a655e0194c40874a42696772cc1117d390451509d3881a047b4f45	\\x6c7101395f1851509686083b9e2f33a50c99644f74548d555107f7a8c3af5e3a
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
1	oh	/wh/oh	file:///var/tmp/openhouse-release	file:///var/tmp/openhouse-release	{}	f	t	2026-12-25 12:16:59.865848+00	c3fb9009-4180-4112-a8af-c70660c2b0f9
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
