-- Who may do and see what, with plain roles and an empty search_path.
CREATE ROLE regress_owner;
CREATE ROLE regress_member IN ROLE regress_owner;
CREATE ROLE regress_other;
CREATE SCHEMA rights AUTHORIZATION regress_owner;
CREATE SCHEMA rights_other AUTHORIZATION regress_other;
GRANT USAGE ON SCHEMA rights TO PUBLIC;
SET search_path = '';
\set SHOW_CONTEXT never

SET ROLE regress_owner;
CREATE TABLE rights.n AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 1)) v (id, parent);
CREATE TABLE rights.f AS SELECT * FROM (VALUES (2, 5), (3, 7)) v (node, amount);
CREATE FUNCTION rights.only_for_owner(int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    ASSERT current_user = 'regress_owner', 'runs as ' || current_user;
    RETURN $1;
END $$;
CALL hierroll.create_hierarchy('rights.h', 'rights.n', 'id', 'parent', 'rights.only_for_owner(id)');
CALL hierroll.add_measure('rights.h', 'm', 'rights.f', 'rights.only_for_owner(amount)', 'node');
CALL hierroll.refresh('rights.h');

-- Expressions run as the owner, for a member and for a superuser.
SET ROLE regress_member;
CALL hierroll.refresh('rights.h');
SELECT sum(value) FROM hierroll.drill('rights.h', 'm', 1);
SELECT count(*) FROM hierroll.runs;
RESET ROLE;
CALL hierroll.create_hierarchy('rights.h', 'rights.n', 'id', 'parent', 'rights.only_for_owner(id)', replace => true);
CALL hierroll.add_measure('rights.h', 'g', 'rights.f', 'amount', 'node', group_by => 'node % 2 AS odd');
CALL hierroll.refresh('rights.h');
SELECT sum(value) FROM hierroll.reconcile('rights.h', 'm');
SELECT DISTINCT relowner::regrole FROM pg_class WHERE relnamespace = 'rights'::regnamespace;
SET ROLE regress_owner;
CALL hierroll.add_measure('rights.h', 'switch', 'rights.f', 'length(set_config(''role'', ''none'', false))', 'node');
RESET ROLE;
SELECT * FROM hierroll.reconcile('rights.h', 'switch');
CALL hierroll.drop_measure('rights.h', 'switch');

-- Another role sees what is defined, and nothing else.
SET ROLE regress_other;
SELECT name, owner FROM hierroll.hierarchies;
SELECT count(*) FROM hierroll.runs;
CALL hierroll.refresh('rights.h');
CALL hierroll.create_hierarchy('rights_other.h', 'rights.n', 'id', 'parent');
\set VERBOSITY terse
CALL hierroll.create_hierarchy('rights.h', 'rights.n', 'id', 'parent', replace => true);
CALL hierroll.add_measure('rights.h', 'x', 'rights.f', 'amount', 'node');
CALL hierroll.drop_measure('rights.h', 'm');
CALL hierroll.drop_hierarchy('rights.h');
CALL hierroll.set_owner('rights.h', 'regress_other');
CALL hierroll.schedule('rights.h', '* * * * *');
CALL hierroll.unschedule('rights.h');
SELECT * FROM hierroll.reconcile('rights.h', 'm');
SELECT * FROM hierroll.drill('rights.h', 'm', 1);
SELECT * FROM hierroll.verify('rights.h');
SELECT * FROM hierroll.tree('rights.h', 'm');
SELECT hierroll.chart('rights.h', 'm');
SELECT hierroll.is_ancestor('rights.h', 1, 2);
SELECT * FROM hierroll.run_log;
SELECT oid::regclass AS writable FROM pg_class
WHERE relnamespace = 'hierroll'::regnamespace AND relkind IN ('r', 'v', 'S')
  AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, REFERENCES');

-- Nor does a right to write all tables reach them.
RESET ROLE;
GRANT pg_write_all_data TO regress_other;
SET ROLE regress_other;
UPDATE hierroll.stored_measure SET value = '0';
DO $$
DECLARE
    catalog regclass;
    refused int := 0;
BEGIN
    FOR catalog IN SELECT oid FROM pg_class WHERE relnamespace = 'hierroll'::regnamespace AND relkind IN ('r', 'p') LOOP
        BEGIN
            EXECUTE format('DELETE FROM %s', catalog);
            RAISE NOTICE '% is not guarded', catalog;
        EXCEPTION WHEN insufficient_privilege THEN
            refused := refused + 1;
        END;
    END LOOP;
    RAISE NOTICE 'the other tables refuse: %', refused > 10;
END
$$;
RESET ROLE;
REVOKE pg_write_all_data FROM regress_other;

-- A view needs SELECT on it alone. Reports read the tables as the caller, under its policies.
SET ROLE regress_owner;
GRANT SELECT ON rights.h_report, rights.h_ancestry TO regress_other;
SET ROLE regress_other;
SELECT total_value, (SELECT count(*) FROM rights.h_ancestry) AS pairs FROM rights.h_report WHERE node_id = 1;
SET ROLE regress_owner;
GRANT SELECT ON rights.h_node, rights.h_summary TO regress_other;
ALTER TABLE rights.h_summary ENABLE ROW LEVEL SECURITY;
CREATE POLICY one_branch ON rights.h_summary USING (node_id = 2);
SET ROLE regress_other;
SELECT node, total_value FROM hierroll.tree('rights.h', 'm');

-- The caller's search_path picks neither an operator nor the hierarchy of is_ancestor.
CREATE FUNCTION rights_other.shadow(text, text) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RAISE ''shadowed''; END';
CREATE OPERATOR rights_other.= (FUNCTION = rights_other.shadow, LEFTARG = text, RIGHTARG = text);
CREATE TABLE rights_other.n AS SELECT * FROM (VALUES (2, NULL), (1, 2)) v (id, parent);
SET search_path = rights_other, pg_catalog;
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', replace => true);
CALL hierroll.refresh('h');
SELECT count(*) FROM hierroll.tree('rights.h', 'm');
SELECT hierroll.is_ancestor('h', 2, 1);
SELECT hierroll.is_ancestor('rights.h', 2, 1);
CALL hierroll.drop_hierarchy('h');
SET search_path = '';

-- drill shows the columns that the owner may select.
RESET ROLE;
CREATE TABLE rights.payroll AS SELECT 2 AS node, 5 AS amount, 'part' AS part, 'secret' AS account;
GRANT SELECT (node, amount, part) ON rights.payroll TO regress_owner;
CALL hierroll.add_measure('rights.h', 'm', 'rights.payroll', 'amount', 'node', replace => true);
SELECT * FROM hierroll.drill('rights.h', 'm', 1);

-- A policy on a source is an error, not a smaller total, unless it is asked for.
RESET ROLE;
CREATE TABLE rights.guarded AS TABLE rights.f;
GRANT SELECT ON rights.guarded TO regress_owner;
ALTER TABLE rights.guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY small ON rights.guarded USING (amount < 6);
SET ROLE regress_owner;
CALL hierroll.add_measure('rights.h', 'm', 'rights.guarded', 'amount', 'node', replace => true);
CALL hierroll.refresh('rights.h');
SELECT * FROM hierroll.reconcile('rights.h', 'm');
SELECT * FROM hierroll.drill('rights.h', 'm', 1);
CALL hierroll.create_hierarchy('rights.h', 'rights.n', 'id', 'parent', apply_policies => true, replace => true);
RESET ROLE;
CALL hierroll.refresh('rights.h');
SELECT total_value, (SELECT jsonb_agg(fact) FROM hierroll.drill('rights.h', 'm', 1)) AS facts
FROM rights.h_summary WHERE node_id = 1;

CALL hierroll.drop_hierarchy('rights.h');
SET client_min_messages = warning;
DROP SCHEMA rights, rights_other CASCADE;
DROP ROLE regress_owner, regress_member, regress_other;
