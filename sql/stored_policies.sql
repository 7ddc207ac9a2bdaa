-- No relation of a hierarchy shows a role more than its tables do.
CREATE ROLE regress_keeper;
CREATE ROLE regress_next;
CREATE ROLE regress_ana;
CREATE ROLE regress_viewer;
CREATE ROLE regress_backup;
CREATE ROLE regress_auditor IN ROLE pg_read_all_data;
CREATE SCHEMA stored_policies;
GRANT ALL ON SCHEMA stored_policies TO PUBLIC;
SET search_path = stored_policies;
\set SHOW_CONTEXT never

-- The nodes that a role sees in each of the hierarchy's relations.
CREATE FUNCTION seen(reader name) RETURNS TABLE (relation text, nodes text) LANGUAGE plpgsql AS $$
DECLARE
    before name := current_user;
BEGIN
    EXECUTE format('SET ROLE %I', reader);
    FOR relation IN SELECT relation_name FROM hierroll.created_relation WHERE schema_name = 'stored_policies' ORDER BY 1 LOOP
        BEGIN
            EXECUTE format($q$SELECT coalesce(string_agg(DISTINCT %I::text, ' '), 'none') FROM %I$q$,
                           CASE relation WHEN 's_ancestry' THEN 'descendant_id' ELSE 'node_id' END, relation) INTO nodes;
        EXCEPTION WHEN insufficient_privilege THEN
            nodes := 'denied';
        END;
        RETURN NEXT;
    END LOOP;
    EXECUTE format('SET ROLE %I', before);
END
$$;
CREATE VIEW sights AS
SELECT relation, a.nodes AS ana, v.nodes AS viewer, u.nodes AS auditor, b.nodes AS backup
FROM seen('regress_ana') a JOIN seen('regress_viewer') v USING (relation)
JOIN seen('regress_auditor') u USING (relation) JOIN seen('regress_backup') b USING (relation) ORDER BY 1;
GRANT SELECT ON sights TO PUBLIC;

SET ROLE regress_keeper;
ALTER DEFAULT PRIVILEGES IN SCHEMA stored_policies GRANT SELECT ON TABLES TO regress_backup, regress_next;
CREATE TABLE account AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 1)) v (id, parent);
CREATE TABLE deal AS SELECT * FROM (VALUES (2, 100, 'x'), (3, 50, 'y')) v (account, amount, kind);
ALTER DEFAULT PRIVILEGES IN SCHEMA stored_policies GRANT SELECT ON TABLES TO regress_ana;
CALL hierroll.create_hierarchy('s', 'account', 'id', 'parent');
CALL hierroll.add_measure('s', 'mean', 'deal', 'amount', 'account', aggregate => 'avg');
CALL hierroll.track_changes('s');
CALL hierroll.refresh('s');
GRANT SELECT ON s_report, s_ancestry TO regress_viewer;

-- Without a policy a grant on a view is enough. Only those who can read the facts can read their sums and counts.
TABLE sights;

-- A policy reaches every relation, and those of a later measure.
ALTER TABLE s_node ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_3 ON s_node USING (node_id = 3);
CALL hierroll.add_measure('s', 'kinds', 'deal', 'amount', 'account', group_by => 'kind');
CALL hierroll.refresh('s');
TABLE sights;
ALTER TABLE s_node DISABLE ROW LEVEL SECURITY;
CREATE POLICY only_3 ON s_summary USING (node_id = 3);
ALTER TABLE s_summary ENABLE ROW LEVEL SECURITY;
TABLE sights;
SET ROLE regress_ana;
SELECT node_id, total_value::int, share_of_parent, share_of_root FROM s_report;
SELECT total_value::int FROM hierroll.tree('s', 'mean');
SET ROLE regress_keeper;

-- The owner's own choice stays, either way, through a replace too. A view that is reset follows again.
ALTER VIEW s_report SET (security_invoker = false);
ALTER VIEW s_ancestry SET (security_invoker = true);
CALL hierroll.create_hierarchy('s', 'account', 'id', 'parent', levels => 1, replace => true);
SELECT * FROM sights WHERE relation IN ('s_report', 's_ancestry');
ALTER VIEW s_report RESET (security_invoker);
ALTER VIEW s_ancestry RESET (security_invoker);
CALL hierroll.create_hierarchy('s', 'account', 'id', 'parent', levels => 2, replace => true);
SELECT * FROM sights WHERE relation IN ('s_report', 's_ancestry');

-- A policy on the facts closes the state tables alone.
ALTER TABLE s_summary DISABLE ROW LEVEL SECURITY;
ALTER TABLE deal ENABLE ROW LEVEL SECURITY;
TABLE sights;
ALTER TABLE deal DISABLE ROW LEVEL SECURITY;
REVOKE SELECT ON deal FROM regress_backup;
SELECT * FROM sights WHERE relation LIKE '%tally';

-- A view that a policy on its own table reads is exempt while it does, however it is reached.
DROP POLICY only_3 ON s_node;
ALTER TABLE s_node ENABLE ROW LEVEL SECURITY;
CREATE POLICY branch ON s_node USING (node_id IN (SELECT descendant_id FROM s_ancestry WHERE ancestor_id = 2));
SELECT * FROM seen('regress_ana') WHERE relation IN ('s_node', 's_report', 's_ancestry');
DROP POLICY branch ON s_node;
SELECT * FROM seen('regress_ana') WHERE relation = 's_ancestry';
CREATE VIEW east AS SELECT descendant_id FROM s_ancestry WHERE ancestor_id = 2;
CREATE POLICY branch ON s_node USING (node_id IN (TABLE east));
SELECT * FROM seen('regress_ana') WHERE relation = 's_node';
DROP VIEW east CASCADE;
SELECT * FROM seen('regress_ana') WHERE relation = 's_ancestry';
CREATE FUNCTION in_west(int) RETURNS boolean LANGUAGE plpgsql STABLE
AS 'BEGIN RETURN $1 IN (SELECT descendant_id FROM s_ancestry WHERE ancestor_id = 3); END';
CREATE POLICY branch ON s_node USING (in_west(node_id));
SELECT * FROM seen('regress_ana') WHERE relation = 's_node';
ALTER POLICY branch ON s_node USING (node_id = 2);
SELECT * FROM seen('regress_ana') WHERE relation = 's_ancestry';

-- A new owner refreshes as before, and a role that owns just one table needs no right on the views.
RESET ROLE;
CALL hierroll.set_owner('s', 'regress_next');
CALL hierroll.refresh('s');
SELECT count(*) FROM hierroll.verify('s');
SELECT * FROM seen('regress_keeper') WHERE nodes <> 'denied';
ALTER TABLE s_node DISABLE ROW LEVEL SECURITY;
ALTER TABLE s_kinds OWNER TO regress_keeper;
SET ROLE regress_keeper;
ALTER TABLE s_kinds ENABLE ROW LEVEL SECURITY;
SELECT * FROM seen('regress_auditor') WHERE relation LIKE 's_kinds%';
RESET ROLE;
ALTER TABLE s_kinds OWNER TO regress_next;

CALL hierroll.drop_hierarchy('s');
SET client_min_messages = warning;
DROP SCHEMA stored_policies CASCADE;
DROP ROLE regress_keeper, regress_next, regress_ana, regress_viewer, regress_backup, regress_auditor;
