CREATE ROLE regress_job;
CREATE ROLE regress_ann IN ROLE regress_job;
CREATE ROLE regress_admin IN ROLE openhouse_admin;
CREATE ROLE regress_super SUPERUSER ROLE regress_ann;

-- A token is for a role that its maker could become, and never a way to a superuser.
SET ROLE regress_ann;
SELECT oh_create_token('regress_ann', 'laptop') AS secret \gset
SELECT oh_create_token('regress_job', 'nightly', '2999-01-01 00:00Z') ~ '^oh_[0-9a-f]{64}$' AS made;
SELECT oh_create_token('regress_admin');
SELECT oh_create_token('regress_super');
SELECT oh_create_token(4000000000::oid::regrole);
SELECT oh_create_token(NULL);
SELECT oh_create_token('regress_ann', repeat('x', 256));
SELECT oh_create_token('regress_ann', expires_at => '2000-01-01');
SET ROLE regress_admin;
SELECT oh_create_token('regress_job');
RESET ROLE;
SELECT hash = sha256(convert_to(:'secret', 'UTF8')) AS hashed,
       strpos(t::text, substr(:'secret', 4)) > 0 AS stored
FROM openhouse.tokens t WHERE id = 1;

-- Code that is only lent a role cannot keep it.
CREATE MATERIALIZED VIEW kept AS SELECT oh_create_token('regress_job'::text::regrole);

-- Another's tokens are out of sight and reach.
SET ROLE regress_job;
SELECT id, role, name, created_by, expires_at, expired FROM oh_tokens;
SELECT oh_revoke_token(1);
SELECT oh_expire_token(1);
SELECT oh_revoke_token(99);

-- An expiry moves one way.  Expiring twice is harmless.
SELECT oh_expire_token(2, '2998-01-01 00:00Z');
SELECT oh_expire_token(2, 'infinity');
SELECT oh_expire_token(2);
SELECT oh_expire_token(2);

-- Administrators see and end them all.
SET ROLE regress_admin;
SELECT id, role, expires_at IS NULL AS for_ever, expired FROM oh_tokens ORDER BY id;
SELECT oh_revoke_token(1);
SELECT actor, operation, object_type, message FROM oh_audit ORDER BY id;
RESET ROLE;

-- A new role of the same name is another role.
DROP ROLE regress_job;
CREATE ROLE regress_job;
SELECT count(*) FROM oh_tokens;

DROP ROLE regress_job, regress_ann, regress_admin, regress_super;
