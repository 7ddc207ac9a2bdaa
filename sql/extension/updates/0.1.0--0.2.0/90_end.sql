DROP PROCEDURE hierroll.append_arguments;

-- Each hierarchy's own tables and views follow, now that the extension's are whole.
CREATE FUNCTION hierroll.update_hierarchy(name text) RETURNS void
    AS 'MODULE_PATHNAME', 'hierroll_update_hierarchy' LANGUAGE c;
SELECT hierroll.update_hierarchy(name)
FROM pg_catalog.unnest(ARRAY(SELECT pg_catalog.format('%I.%I', schema_name, object_name) FROM hierroll.stored_object
                             WHERE kind = 'hierarchy' ORDER BY 1)) name;
DROP FUNCTION hierroll.update_hierarchy;

