-- docs/calls.md lists each public call and view as the catalog has it, and nothing else.
\set ECHO none
\set page `cat docs/calls.md`
\set ECHO all

-- The page leaves out the type text, and the casts of defaults.
CREATE FUNCTION pg_temp.shortened(list text) RETURNS text LANGUAGE sql AS $$
    SELECT regexp_replace(replace(replace(list, ' DEFAULT ', ' = '), 'timestamp with time zone', 'timestamptz'),
                          '\mIN |^TABLE|::\w+(\[\])?| text(?=[ ,)]|$)', '', 'g')
$$;

CREATE TEMP VIEW in_catalog (entry) AS
SELECT format('%shierroll.%s(%s)%s', CASE prokind WHEN 'p' THEN 'CALL ' END, proname, pg_temp.shortened(pg_get_function_arguments(oid)),
              ' -> ' || CASE WHEN proargmodes @> '{t}' THEN pg_temp.shortened(pg_get_function_result(oid)) ELSE pg_get_function_result(oid) END)
FROM pg_proc
WHERE pronamespace = 'hierroll'::regnamespace AND has_function_privilege('public', oid, 'EXECUTE') AND prorettype <> 'trigger'::regtype
  AND obj_description(oid, 'pg_proc') NOT LIKE 'internal:%' AND proname !~ '^(formula|fold|role_id|relation_id)_|_support$'
UNION ALL
SELECT format('hierroll.%s -> (%s)', relname,
              pg_temp.shortened(string_agg(attname || ' ' || format_type(atttypid, NULL), ', ' ORDER BY attnum)))
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
WHERE relnamespace = 'hierroll'::regnamespace AND relkind = 'v' AND has_table_privilege('public', c.oid, 'SELECT')
GROUP BY relname;

-- An entry begins a line, and goes on in indented lines.
CREATE TEMP TABLE on_page AS
SELECT regexp_replace(found[1], '\s+', ' ', 'g') AS entry FROM regexp_matches(:'page', '^((?:CALL )?hierroll\..*(?:\n +.*)*)', 'gn') found;

SELECT count(*) > 40 AS found FROM on_page;
SELECT entry AS missing FROM (TABLE in_catalog EXCEPT ALL TABLE on_page) e ORDER BY 1;
SELECT entry AS extra FROM (TABLE on_page EXCEPT ALL TABLE in_catalog) e ORDER BY 1;
