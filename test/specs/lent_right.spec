# A first refresh builds indexes, for which its owner is lent CREATE on the schema. Two can do so at once.

setup
{
	CREATE ROLE regress_lent_owner;
	CREATE SCHEMA lent;
	GRANT USAGE, CREATE ON SCHEMA lent TO regress_lent_owner;
	SET ROLE regress_lent_owner;
	CREATE TABLE lent.node AS SELECT i AS id, nullif(i / 2, 0) AS parent FROM generate_series(1, 3) i;
	CALL hierroll.create_hierarchy('lent.one', 'lent.node', 'id', 'parent');
	CALL hierroll.create_hierarchy('lent.two', 'lent.node', 'id', 'parent');
	RESET ROLE;
	REVOKE CREATE ON SCHEMA lent FROM regress_lent_owner;
}

teardown
{
	SET client_min_messages = warning;
	DROP SCHEMA lent CASCADE;
	DROP ROLE regress_lent_owner;
}

session first
step refresh_one { BEGIN; CALL hierroll.refresh('lent.one'); }
step grant { GRANT CREATE ON SCHEMA lent TO regress_lent_owner; }
step commit { COMMIT; }

session second
step refresh_two { CALL hierroll.refresh('lent.two'); }
step look { SELECT count(*) AS nodes, has_schema_privilege('regress_lent_owner', 'lent', 'CREATE') AS may_create FROM lent.two_node; }

permutation refresh_one refresh_two commit look

# A right that was granted during the wait is not taken back.
permutation refresh_one refresh_two grant commit look
