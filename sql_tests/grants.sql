\i sql_tests/include/warehouse.sql
\i sql_tests/include/outcome.sql
\set VERBOSITY terse
CREATE ROLE regress_team;
CREATE ROLE regress_ann IN ROLE regress_team;
CREATE ROLE regress_bob;
CREATE ROLE regress_aloof NOINHERIT IN ROLE regress_team;
SELECT oh_create_namespace('sales.eu'), oh_create_namespace('hr');
SELECT version FROM oh_create_table('sales.eu.orders', 'id long');
SELECT version FROM oh_create_table('hr.pay', 'id long');

-- A stranger hears the same of what exists and of what does not.
SET ROLE regress_bob;
SELECT name, outcome(query, name)
FROM unnest(ARRAY['SELECT oh_load_table($1::oh_ident)', 'SELECT oh_drop_table($1::oh_ident, true)',
                  'SELECT oh_create_table($1::oh_ident, ''id long'')',
                  'SELECT oh_grant(''OWNER'', $1::oh_ident, ''public'')']) WITH ORDINALITY q (query, n),
     unnest(ARRAY['hr.pay', 'hr.nothing', 'nowhere.pay']) name ORDER BY n, name COLLATE "C";
SELECT oh_create_namespace('hr', if_not_exists => true);
SELECT oh_create_namespace('nowhere', if_not_exists => true);
RESET ROLE;

-- Grants go down the tree, and to members who inherit.
SELECT oh_grant('table_viewer', 'sales', 'regress_team');
SELECT who, oh_has_privilege('GET_TABLE_METADATA', 'sales.eu.orders', who),
       oh_has_privilege('TABLE_WRITER', 'sales.eu.orders', who),
       oh_has_privilege('TABLE_VIEWER', 'hr.pay', who)
FROM unnest(ARRAY['regress_ann', 'regress_aloof', 'regress_bob', 'public']) who;
SET ROLE regress_ann;
SELECT oh_load_table('sales.eu.orders') ->> 'format-version';
SELECT oh_load_table('sales.eu.nothing');
SELECT oh_commit('sales.eu.orders', '[]');
SELECT oh_set_policies('sales.eu.orders', '{}');
SELECT oh_set_column_default('sales.eu.orders', 'id', '0');
SELECT oh_unregister_table('sales.eu.orders');
SELECT oh_drop_table('sales.eu.orders', purge => true);
SELECT oh_update_namespace('sales', '{"a": "b"}');
SELECT oh_create_namespace('sales');
SELECT oh_grant('TABLE_VIEWER', 'sales', 'regress_bob');
SELECT oh_has_privilege('TABLE_VIEWER', 'sales', 'regress_bob');
RESET ROLE;

-- PUBLIC, expiry, and granting again.
SELECT oh_grant('TABLE_VIEWER', 'hr.pay', 'public', expires_at => now() - interval '1 second');
SELECT oh_has_privilege('TABLE_VIEWER', 'hr.pay', 'regress_bob');
SELECT oh_grant('TABLE_VIEWER', 'hr.pay', 'public', expires_at => now() + interval '1 hour');
SELECT oh_has_privilege('TABLE_VIEWER', 'hr.pay', 'regress_bob');
SELECT oh_revoke('TABLE_VIEWER', 'hr.pay', 'public'), oh_revoke('TABLE_VIEWER', 'hr.pay', 'public');
SELECT oh_has_privilege('TABLE_VIEWER', 'hr.pay', 'regress_bob');
SELECT operation, ident, role, grantee FROM oh_audit WHERE role IS NOT NULL ORDER BY id;

-- Creators own what they make, parents included, and pass on no more than they hold.
SELECT oh_grant('NAMESPACE_CREATOR', '/wh/oh', 'regress_ann');
SET ROLE regress_ann;
SELECT oh_create_namespace('lab.one');
SELECT version FROM oh_create_table('lab.one.t', 'id long');
SELECT oh_grant('SYSTEM_ADMIN', 'lab', 'regress_ann');
SELECT oh_grant('ACL_EDITOR', 'lab.one.t', 'regress_bob'),
       oh_grant('TABLE_VIEWER', 'lab.one.t', 'regress_bob');
SET ROLE regress_bob;
SELECT oh_grant('TABLE_WRITER', 'lab.one.t', 'regress_bob');
SELECT oh_revoke('OWNER', 'lab.one.t', 'regress_ann');
SELECT oh_grant('TABLE_VIEWER', 'lab.one.t', 'regress_aloof');
SELECT ident, kind, role, grantee, grantor FROM oh_grants ORDER BY 1, 3, 4;

-- Grants follow a rename, and die with the table.
SET ROLE regress_ann;
SELECT oh_rename_table('lab.one.t', 'hr.t');
SELECT oh_rename_table('lab.one.t', 'lab.t');
SELECT oh_has_privilege('TABLE_VIEWER', 'lab.t', 'regress_bob');
SELECT oh_drop_table('lab.t');
SELECT version FROM oh_create_table('lab.t', 'id long');
SELECT oh_has_privilege('TABLE_VIEWER', 'lab.t', 'regress_bob');

-- A writer does not come to own a table by moving it, or by replacing it.
RESET ROLE;
SELECT oh_grant('TABLE_WRITER', 'hr.pay', 'regress_ann');
SELECT metadata_location AS file FROM oh_tables WHERE ident = 'hr.pay' \gset
SET ROLE regress_ann;
SELECT oh_rename_table('hr.pay', 'lab.pay');
SELECT oh_register_table('hr.pay', :'file', overwrite => true);
RESET ROLE;
SELECT oh_grant('TABLE_ADMIN', 'hr.pay', 'regress_ann');
SET ROLE regress_ann;
SELECT oh_rename_table('hr.pay', 'lab.pay');

-- Locations in another's area are refused, also once the table there has gone.
SELECT version FROM oh_unregister_table('hr.pay');
SELECT outcome(query, place) ~ '^42501 permission denied for location'
FROM (VALUES ('SELECT oh_register_table(''lab.x'', $1)', :'file'),
             ('SELECT oh_create_table(''lab.x'', ''id long'', location => $1)', :'lake' || '/hr/x'),
             ('SELECT oh_create_table(''lab.x'', ''id long'', location => $1)', :'lake' || '/x'),
             ('SELECT oh_create_table(''lab.x'', ''id long'',
                 properties => json_build_object(''write.data.path'', $1))', :'lake' || '/hr/x'),
             ('SELECT oh_commit(''lab.t'', json_build_array(json_build_object(
                 ''action'', ''set-location'', ''location'', $1)))', :'lake' || '/hr/x'),
             ('SELECT oh_update_namespace(''lab'', json_build_object(''location'', $1))',
              :'lake' || '/hr')) AS attempt (query, place);
SELECT version FROM oh_create_table('lab.x', 'id long', location => :'lake' || '/lab/x');

-- Names that are alike have folders of their own.
SELECT oh_create_namespace('"a b"');
RESET ROLE;
SELECT oh_create_namespace('a_b'), oh_grant('TABLE_CREATOR', 'a_b', 'regress_bob');
SELECT version FROM oh_create_table('hr.secret', 'id long', location => :'lake' || '/lab/s');
SET ROLE regress_bob;
SELECT version FROM oh_create_table('a_b.t', 'id long');
SELECT left(outcome('SELECT oh_create_table(''a_b.u'', ''id long'', location => $1)',
                    :'lake' || '/a_b.c8687a08aa5d6ed2/x'), 5);

-- An overlap does not name a table that the caller may not see.
SET ROLE regress_ann;
SELECT substring(outcome('SELECT oh_create_table(''lab.y'', ''id long'', location => $1)',
                         :'lake' || folder) FROM 'overlaps.*')
FROM unnest(ARRAY['/lab/s', '/lab/x']) folder;
RESET ROLE;

-- Mistakes.
SELECT oh_create_namespace('lab.t');
SELECT oh_grant('TABLE_VIEWER', 'lab.t', 'regress_bob');
SELECT oh_grant('TABLE_VIEWER', 'lab.t', 'regress_bob', kind => 'view');
SELECT oh_grant('TABLE_VIEWER', 'lab.t', 'regress_bob', kind => 'thing');
SELECT oh_grant('TABLE_CREATOR', 'lab.t', 'regress_bob', kind => 'table');
SELECT oh_grant('READER', 'lab', 'regress_bob');
SELECT oh_grant('OWNER', 'lab', 'regress_nobody');
SELECT oh_grant('OWNER', 'lab', 'regress_bob', expires_at => '-infinity');

-- A new role of the same name starts with nothing.
DROP ROLE regress_ann;
CREATE ROLE regress_ann;
SELECT oh_has_privilege('GET_TABLE_METADATA', 'lab.t', 'regress_ann', kind => 'table');
SELECT ident, role, grantee FROM oh_grants ORDER BY 1, 2, 3;
DROP ROLE regress_team, regress_ann, regress_bob, regress_aloof;
