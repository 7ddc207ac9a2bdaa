
-- No view or state table of a stored object shows a role more than its tables do.
--
-- This runs inside other people's DDL. So it is not in C, since a session may have an older library,
-- and it turns its own errors into warnings.

-- Whether reading the tables applies a policy that leads back to the view, by way of any other
-- policies, views and functions.
CREATE FUNCTION hierroll.policy_leads_to_view(tables oid[], view oid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        WITH RECURSIVE reached (classid, objid) AS (
            SELECT 'pg_class'::regclass::oid, unnest(tables)
            UNION
            SELECT d.refclassid, d.refobjid
            FROM reached r
            LEFT JOIN pg_class c ON (c.tableoid, c.oid) = (r.classid, r.objid)
            CROSS JOIN LATERAL (
                SELECT tableoid, oid, true FROM pg_policy
                WHERE polrelid = c.oid AND c.relrowsecurity AND polcmd IN ('r', '*')
                UNION ALL
                SELECT tableoid, oid, hierroll.invoker_option(c.reloptions)::boolean FROM pg_rewrite
                WHERE ev_class = c.oid AND c.relkind = 'v'
                UNION ALL
                SELECT tableoid, oid, true FROM pg_proc
                WHERE (tableoid, oid) = (r.classid, r.objid) AND NOT prosecdef
            ) code (classid, objid, applies_policies)
            JOIN pg_depend d ON (d.classid, d.objid) = (code.classid, code.objid)
            WHERE code.applies_policies OR d.refclassid = 'pg_proc'::regclass
               OR (SELECT relkind = 'v' FROM pg_class WHERE (tableoid, oid) = (d.refclassid, d.refobjid)))
        SELECT FROM reached r JOIN pg_class v ON v.oid = view
        WHERE (r.classid, r.objid) = (v.tableoid, v.oid)
           -- PostgreSQL records nothing of what a body in quotes reads.
           OR (SELECT prosrc ~* ('(?<![[:alnum:]_])' || regexp_replace(v.relname, '\W', '\\\&', 'g') || '(?![[:alnum:]_])')
               FROM pg_proc WHERE (tableoid, oid) = (r.classid, r.objid) AND NOT prosecdef));
END
$$;
COMMENT ON FUNCTION hierroll.policy_leads_to_view IS 'internal: whether a view would recurse if it applied policies';

CREATE FUNCTION hierroll.invoker_option(options text[]) RETURNS text LANGUAGE sql IMMUTABLE
RETURN (SELECT option_value FROM pg_catalog.pg_options_to_table(options) WHERE option_name = 'security_invoker');
COMMENT ON FUNCTION hierroll.invoker_option IS 'internal: a view''s security_invoker, as it was spelled';

-- A restore of one schema brings relations back under new OIDs, which the next refresh records.
CREATE FUNCTION hierroll.present_relation(r hierroll.created_relation) RETURNS oid LANGUAGE sql STABLE
RETURN CASE WHEN pg_catalog.pg_table_is_visible(r.relation::oid) IS NOT NULL THEN r.relation::oid
            ELSE pg_catalog.to_regclass(pg_catalog.quote_ident(r.schema_name) || '.' || pg_catalog.quote_ident(r.relation_name)) END;
COMMENT ON FUNCTION hierroll.present_relation IS 'internal: the recorded relation, or what took its place';

-- Transactions that change two tables under one view or state table take turns here, so that the
-- second sees what the first did. A lock on the row of pg_class would not do: PostgreSQL has an
-- UPDATE of that table wait for the row's other waiters, which is a deadlock.
CREATE FUNCTION hierroll.await_turn_to_secure(recorded hierroll.created_relation) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM hierroll.created_relation
    WHERE (object_id, schema_name, relation_name) = (recorded.object_id, recorded.schema_name, recorded.relation_name)
    FOR NO KEY UPDATE;
END
$$;
COMMENT ON FUNCTION hierroll.await_turn_to_secure IS 'internal: lock the record of a view or state table';

-- A view has security_invoker while one of its tables has row-level security. We spell the values
-- 'Yes' and 'No', which dumps preserve, and leave any other spelling alone as the owner's choice.
CREATE FUNCTION hierroll.secure_views(changed oid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v record;
    present text;
    wanted text;
    -- Starting from these keeps the cost of one statement from growing with the number of hierarchies.
    concerned oid[] := changed || ARRAY(
        SELECT w.ev_class FROM pg_depend d JOIN pg_rewrite w ON (w.tableoid, w.oid) = (d.classid, d.objid)
        WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = ANY (changed));
BEGIN
    FOR v IN SELECT view AS oid, tables, recorded
             FROM (SELECT view, r AS recorded FROM hierroll.created_relation r, hierroll.present_relation(r) view
                   WHERE changed IS NULL OR view = ANY (concerned) OFFSET 0) ours,
             LATERAL (SELECT array_agg(DISTINCT t.oid), bool_or(t.relrowsecurity)
                      FROM pg_rewrite w JOIN pg_depend d ON (d.classid, d.objid) = (w.tableoid, w.oid)
                      JOIN pg_class t ON (t.tableoid, t.oid) = (d.refclassid, d.refobjid) AND t.relkind = 'r'
                      WHERE w.ev_class = view AND w.rulename = '_RETURN') under (tables, restricted)
             WHERE tables IS NOT NULL AND coalesce(tables || view && changed, restricted)
             ORDER BY 1
    LOOP
        PERFORM hierroll.await_turn_to_secure(v.recorded) WHERE changed IS NOT NULL;
        present := (SELECT hierroll.invoker_option(reloptions) FROM pg_class WHERE oid = v.oid);
        CONTINUE WHEN present NOT IN ('Yes', 'No');
        wanted := CASE WHEN NOT EXISTS (SELECT FROM pg_class WHERE oid = ANY (v.tables) AND relrowsecurity) THEN NULL
                       WHEN hierroll.policy_leads_to_view(v.tables, v.oid) THEN 'No'
                       ELSE 'Yes' END;
        CONTINUE WHEN wanted IS NOT DISTINCT FROM present;

        -- ALTER VIEW would deadlock with each reader that has the view and waits for the altered table.
        UPDATE pg_class
        SET reloptions = (SELECT array_agg(option) FROM (SELECT option FROM unnest(reloptions) option
                                                         WHERE NOT option ^@ 'security_invoker='
                                                         UNION ALL SELECT 'security_invoker=' || wanted) options
                          WHERE option IS NOT NULL)
        WHERE oid = v.oid;
        IF wanted = 'No' THEN
            RAISE WARNING 'view % is exempt from row-level security', v.oid::regclass
                USING DETAIL = 'A policy on one of its own tables reads it, and would otherwise recurse.',
                      HINT = 'Grant SELECT on it only to roles that may see all its rows.';
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION hierroll.secure_views IS 'internal: have the views on these relations, or on any, follow their policies';

-- A state table holds sums and counts that its hierarchy's tables do not show. A role that dumps
-- the database must read it, so it stays open to those who can read all that it is made from.
CREATE FUNCTION hierroll.secure_state_tables(changed oid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    s record;
    outsiders text;
    restricted boolean;
    is_closed boolean;
BEGIN
    FOR s IN WITH stored AS MATERIALIZED (
                 -- This tells them apart even while a restore has loaded no other table of ours.
                 SELECT object_id, c.oid, r AS recorded,
                        relation_name LIKE '%\_tally' AND EXISTS (
                            SELECT FROM pg_attribute
                            WHERE attrelid = c.oid AND attname = 'measure_type' AND NOT attnotnull) AS is_state
                 FROM hierroll.created_relation r JOIN pg_class c ON c.oid = hierroll.present_relation(r) AND relkind = 'r'
                 -- Most objects have none, and then their relations need not be looked at.
                 WHERE object_id = ANY (ARRAY(SELECT object_id FROM hierroll.created_relation WHERE relation_name LIKE '%\_tally')))
             SELECT c.oid::regclass AS name, c.relowner, c.relacl, object_id, recorded, facts,
                    tables || facts AS origins
             FROM stored state JOIN pg_class c ON c.oid = state.oid,
             LATERAL (SELECT ARRAY(SELECT oid FROM stored WHERE object_id = state.object_id AND NOT is_state),
                             ARRAY(SELECT to_regclass(facts)::oid FROM hierroll.stored_measure
                                   WHERE object_id = state.object_id) OFFSET 0) origin (tables, facts)
             WHERE is_state AND coalesce((tables || facts) && changed, true)
             ORDER BY c.oid
    LOOP
        SELECT string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')
        INTO outsiders
        FROM (SELECT s.relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = s.name) acls (acl),
             aclexplode(acl)
        WHERE grantee <> s.relowner
          AND grantee NOT IN (SELECT owner::oid FROM hierroll.stored_object WHERE id = s.object_id)
          AND EXISTS (SELECT FROM unnest(s.origins) origin WHERE has_table_privilege(grantee, origin, 'SELECT') IS NOT TRUE);
        IF outsiders IS NOT NULL THEN
            EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', s.name, outsiders);
        END IF;

        CONTINUE WHEN NOT EXISTS (SELECT FROM pg_class WHERE oid = ANY (s.origins || s.name::oid) AND relrowsecurity);
        PERFORM hierroll.await_turn_to_secure(s.recorded);
        restricted := EXISTS (SELECT FROM pg_class WHERE oid = ANY (s.origins) AND relrowsecurity);
        is_closed := (SELECT relrowsecurity FROM pg_class WHERE oid = s.name);

        -- With no policy, this shuts out pg_read_all_data too.
        IF restricted AND NOT is_closed THEN
            EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', s.name);
        ELSIF is_closed AND NOT restricted AND s.facts <> '{}'
              AND NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = s.name) THEN
            EXECUTE format('ALTER TABLE %s DISABLE ROW LEVEL SECURITY', s.name);
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION hierroll.secure_state_tables IS 'internal: close the state tables made from these relations, or from any';

-- The planner's settings keep the cost from growing with the size of the catalogs.
CREATE FUNCTION hierroll.secure_relations(changed oid[], of_views boolean, of_state_tables boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on SET jit = off
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET hierroll_event.is_nested = on AS $$
BEGIN
    IF of_views THEN
        PERFORM hierroll.secure_views(changed);
    END IF;
    IF of_state_tables THEN
        PERFORM hierroll.secure_state_tables(changed);
    END IF;
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'the views and state tables of hierroll may not follow this change of rights'
        USING DETAIL = format('The cause is: %s.', SQLERRM), HINT = 'Run the statement again in a new transaction.';
END
$$;
COMMENT ON FUNCTION hierroll.secure_relations IS 'internal: secure_views and secure_state_tables, with a warning for an error';

CREATE FUNCTION hierroll.secure_after_ddl() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('hierroll_event.is_nested', true) = 'on' THEN
        RETURN;
    ELSIF TG_EVENT = 'sql_drop' THEN
        PERFORM hierroll.secure_relations(NULL, true, false)
        WHERE EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE object_type = 'policy');
    ELSIF EXISTS (SELECT FROM pg_event_trigger_ddl_commands() WHERE in_extension) THEN
        -- What we revoked now would be recorded as a table's initial privileges, which dumps leave out.
        RETURN;
    ELSIF TG_TAG IN ('CREATE POLICY', 'ALTER POLICY') THEN
        PERFORM hierroll.secure_relations(NULL, true, false);
    ELSIF TG_TAG = 'REVOKE' THEN
        PERFORM hierroll.secure_relations(NULL, false, true);
    ELSE
        PERFORM hierroll.secure_relations(array_agg(objid), true, true)
        FROM pg_event_trigger_ddl_commands() JOIN pg_class c ON (c.tableoid, c.oid) = (classid, objid)
        HAVING bool_or(c.relrowsecurity OR c.relhastriggers
                       OR EXISTS (SELECT FROM hierroll.created_relation WHERE relation::oid = c.oid));
    END IF;
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'hierroll could not tell what this statement changed' USING DETAIL = format('The cause is: %s.', SQLERRM);
END
$$;
COMMENT ON FUNCTION hierroll.secure_after_ddl IS 'the event trigger that keeps views and state tables from bypassing policies';

-- Every relation that a stored object makes, takes over or has restored is recorded in that table.
CREATE FUNCTION hierroll.secure_recorded() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name regclass;
BEGIN
    -- A parallel restore may be enabling row-level security just now, unable to see these rows.
    FOR name IN SELECT c.oid FROM recorded JOIN pg_class c ON c.oid = relation::oid WHERE relkind = 'r' ORDER BY 1 LOOP
        EXECUTE format('LOCK TABLE ONLY %s IN ACCESS SHARE MODE', name);
    END LOOP;
    PERFORM hierroll.secure_relations(array_agg(relation::oid), true, true)
    FROM hierroll.created_relation WHERE object_id IN (SELECT object_id FROM recorded)
    HAVING count(*) > 0;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION hierroll.secure_recorded IS 'the trigger that keeps new views and state tables from bypassing policies';

REVOKE ALL ON FUNCTION hierroll.policy_leads_to_view, hierroll.invoker_option, hierroll.present_relation, hierroll.secure_views,
    hierroll.await_turn_to_secure, hierroll.secure_state_tables, hierroll.secure_relations, hierroll.secure_after_ddl, hierroll.secure_recorded
    FROM PUBLIC;

CREATE TRIGGER secure_inserted AFTER INSERT ON hierroll.created_relation
    REFERENCING NEW TABLE AS recorded EXECUTE FUNCTION hierroll.secure_recorded();
CREATE TRIGGER secure_updated AFTER UPDATE ON hierroll.created_relation
    REFERENCING NEW TABLE AS recorded EXECUTE FUNCTION hierroll.secure_recorded();
ALTER TABLE hierroll.created_relation ENABLE ALWAYS TRIGGER secure_inserted, ENABLE ALWAYS TRIGGER secure_updated;

CREATE EVENT TRIGGER hierroll_secure_after_ddl ON ddl_command_end
    WHEN TAG IN ('ALTER TABLE', 'ALTER VIEW', 'CREATE VIEW', 'CREATE POLICY', 'ALTER POLICY', 'REVOKE')
    EXECUTE FUNCTION hierroll.secure_after_ddl();
CREATE EVENT TRIGGER hierroll_secure_after_drop ON sql_drop EXECUTE FUNCTION hierroll.secure_after_ddl();
ALTER EVENT TRIGGER hierroll_secure_after_ddl ENABLE ALWAYS;
ALTER EVENT TRIGGER hierroll_secure_after_drop ENABLE ALWAYS;
