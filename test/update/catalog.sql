-- Describes every object of the extension, a line each, in terms that do not depend on OIDs.
SET search_path = pg_catalog;

WITH member AS (
    SELECT classid, objid FROM pg_depend
    WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'hierroll')
), relation AS (
    SELECT c.* FROM pg_class c WHERE relnamespace = 'hierroll'::regnamespace
), line(text) AS (
    SELECT concat_ws(' ', 'member', pg_describe_object(classid, objid, 0),
                     obj_description(objid, classid::regclass::text::name))
    FROM member
    UNION ALL
    SELECT concat_ws(' ', 'dependency', pg_describe_object(classid, objid, objsubid), deptype,
                     pg_describe_object(refclassid, refobjid, refobjsubid))
    FROM pg_depend
    WHERE (classid, objid) IN (TABLE member)
       OR classid = 'pg_rewrite'::regclass AND objid IN (SELECT oid FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM relation))
    UNION ALL
    SELECT concat_ws(' ', 'routine', oid::regprocedure, proacl,
                     CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END, proargmodes, proargnames,
                     proallargtypes::regtype[], pronargs, pronargdefaults, proparallel)
    FROM pg_proc WHERE pronamespace = 'hierroll'::regnamespace
    UNION ALL
    SELECT concat_ws(' ', 'aggregate', a) FROM pg_aggregate a
    WHERE aggfnoid IN (SELECT objid FROM member WHERE classid = 'pg_proc'::regclass)
    UNION ALL
    SELECT concat_ws(' ', 'type', typname, typlen, typbyval, typalign, typstorage, typcategory, typinput, typoutput,
                     typreceive, typsend, typacl)
    FROM pg_type WHERE typnamespace = 'hierroll'::regnamespace
    UNION ALL
    SELECT concat_ws(' ', 'relation', relname, relkind, relpersistence, relrowsecurity, relforcerowsecurity,
                     relreplident, reloptions, relacl, pg_get_viewdef(oid), pg_get_indexdef(oid))
    FROM relation
    UNION ALL
    SELECT concat_ws(' ', 'column', relname, row_number() OVER (PARTITION BY relname ORDER BY attnum), attname,
                     format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull, attstorage, attacl,
                     pg_get_expr(adbin, adrelid), col_description(attrelid, attnum))
    FROM relation JOIN pg_attribute ON attrelid = relation.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL
    SELECT concat_ws(' ', 'constraint', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE connamespace = 'hierroll'::regnamespace
    UNION ALL
    SELECT concat_ws(' ', 'trigger', tgrelid::regclass, tgfoid::regproc, tgenabled,
                     CASE WHEN NOT tgisinternal THEN pg_get_triggerdef(oid) END)
    FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM relation)
    UNION ALL
    SELECT concat_ws(' ', 'event trigger', evtname, evtevent, evtfoid::regproc, evtenabled, evttags) FROM pg_event_trigger
    UNION ALL
    SELECT concat_ws(' ', 'policy', p) FROM pg_policies p WHERE schemaname = 'hierroll'
    UNION ALL
    SELECT concat_ws(' ', 'initial privileges', pg_describe_object(classoid, objoid, objsubid), initprivs)
    FROM pg_init_privs WHERE privtype = 'e' AND (classoid, objoid) IN (TABLE member)
    UNION ALL
    SELECT concat_ws(' ', 'dumped', dumped::regclass, condition)
    FROM pg_extension, unnest(extconfig, extcondition) AS config (dumped, condition) WHERE extname = 'hierroll'
    UNION ALL
    SELECT concat_ws(' ', 'version', extversion, nspacl) FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
    WHERE extname = 'hierroll'
)
SELECT regexp_replace(text, '\s+', ' ', 'g') FROM line ORDER BY text COLLATE "C";
