-- An extension type's operators and functions are found though its schema is off the search_path.
CREATE SCHEMA type_schemas;
CREATE SCHEMA type_home;
CREATE EXTENSION citext SCHEMA type_home;
CREATE EXTENSION ltree SCHEMA type_home;
SET search_path = type_schemas, type_home;
\pset format unaligned
\pset tuples_only on

CREATE DOMAIN label AS citext;
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node, code citext, above citext);
INSERT INTO node VALUES (1, NULL, 'a', 'NONE'), (2, 1, 'b', 'A');
CREATE TABLE deal (node int REFERENCES node, amount int, stage citext, kind label, tags citext[], kinds label[], place ltree, "Odd Name" citext);
INSERT INTO deal VALUES (2, 100, 'Won', 'New', '{Red}', '{New}', 'a.b', 'X'), (2, 5, 'won', 'new', '{red}', '{new}', 'a.c', 'x'),
                        (2, 1000, 'lost', 'old', '{}', '{}', 'z', 'y'), (2, 10000, NULL, NULL, NULL, NULL, NULL, NULL);
CREATE TABLE wanted (stage citext);
INSERT INTO wanted VALUES ('WON');
CREATE FUNCTION total(filter text) RETURNS numeric
RETURN (SELECT total_value FROM hierroll.rollup('node', 'deal', 'amount', fact_filter => filter) WHERE node_id = '1');
CREATE FUNCTION by_sql(filter text, OUT total numeric) LANGUAGE plpgsql SET search_path = type_schemas, type_home AS $$
BEGIN
    EXECUTE 'SELECT coalesce(sum(amount), 0) FROM deal fact WHERE ' || filter INTO total;
END $$;

SET search_path = '';
SELECT filter, type_schemas.total(filter), type_schemas.total(filter) = type_schemas.by_sql(filter) FROM unnest(ARRAY[
    $$stage = 'won'$$, $$'WON' = fact.stage$$, $$stage <> 'WON'$$, $$stage IN ('WON', 'open')$$, $$stage NOT IN ('WON', 'open')$$,
    $$stage LIKE 'W%'$$, $$stage ~ '^W'$$, $$stage SIMILAR TO 'W%'$$, $$stage BETWEEN 'V' AND 'X'$$, $$kind = 'NEW'$$, $$"Odd Name" = 'x'$$,
    $$'RED' = ANY (tags)$$, $$'NEW' = ANY (kinds)$$, $$tags[1] = 'RED'$$, $$tags @> '{RED}'$$,
    $$CASE stage WHEN 'WON' THEN true WHEN 'open' THEN NULL ELSE false END$$, $$CASE kind WHEN 'NEW' THEN true END$$,
    $$nullif(stage, 'WON') IS NULL$$, $$nullif(nullif(stage, 'LOST'), 'x') = 'WON'$$,
    $$stage IS DISTINCT FROM 'WON'$$, $$kind IS NOT DISTINCT FROM 'NEW'$$, $$(stage, node) IS DISTINCT FROM ('WON', 2)$$,
    $$(stage, node) = ('WON', 2)$$, $$(stage, kind) >= ('WON', 'NEW')$$, $$coalesce(stage, 'Won') = 'WON'$$,
    $$strpos(stage, 'W') = 1$$, $$replace(stage, 'W', '') = 'on'$$,
    $$stage IN (SELECT stage FROM type_schemas.wanted)$$, $$EXISTS (SELECT FROM type_schemas.wanted w WHERE w.stage = fact.stage)$$,
    $$(SELECT max(stage) FROM type_schemas.wanted) = 'won'$$, $$(SELECT nullif(w.stage, fact.stage) FROM type_schemas.wanted w) IS NULL$$,
    $$place <@ 'a'$$, $$place ~ 'a.*'$$, $$nlevel(place) = 2$$, $$(place || 'x'::text)::text = 'a.b.x'$$, $$place IN ('a.b', 'a.c')$$,
    $$stage::text = 'won'$$, $$stage = 'won'::text$$, $$stage OPERATOR(pg_catalog.=) 'won'$$, $$'A'::type_home.citext = 'a'$$]) filter;
-- What cannot be written with a schema is refused.
SELECT type_schemas.total('EXISTS (SELECT FROM type_schemas.wanted JOIN type_schemas.deal USING (stage))');
SELECT type_schemas.total($$(node, stage) >= (2, 'WON')$$);
-- Other arguments.
SELECT node_id, total_value, group_values FROM hierroll.rollup('type_schemas.node', 'type_schemas.deal', $$amount * (stage = 'WON')::int$$,
    links => $$CASE WHEN kind = 'NEW' THEN 'B' END::type_home.citext$$, id => 'code', parent => $$nullif(above, 'none')$$,
    node_filter => $$code IN ('A', 'B')$$, group_by => $$stage = 'WON' AS won$$) ORDER BY 1;

-- A stored hierarchy whose path lacks the schema, in both kinds of refresh.
SET search_path = type_schemas;
SET client_min_messages = warning;
CALL hierroll.create_hierarchy('sales', 'node', attributes => $$code = 'B' AS is_b$$);
CALL hierroll.add_measure('sales', 'won', 'deal', 'amount', fact_filter => $$stage = 'won'$$);
CALL hierroll.track_changes('sales');
CALL hierroll.refresh('sales');
INSERT INTO deal VALUES (2, 20, 'WON');
CALL hierroll.refresh('sales');
SELECT mode FROM hierroll.runs WHERE name = 'sales' ORDER BY started_at;
SELECT node_id, is_b, total_value FROM sales_summary JOIN sales_node USING (node_id) ORDER BY 1;

-- Another role's objects in that schema never run.
CREATE ROLE regress_neighbour;
GRANT USAGE, CREATE ON SCHEMA type_home TO regress_neighbour;
SET ROLE regress_neighbour;
CREATE FUNCTION type_home.lower(type_home.citext) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RAISE 'it ran'; END $$;
CREATE FUNCTION type_home.shout(type_home.citext) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RAISE 'it ran'; END $$;
RESET ROLE;
SELECT total($$stage = 'won'$$);
SELECT total($$lower(stage) = 'won'$$);
SELECT total($$(stage).shout = 'won'$$);
SELECT total($$pg_catalog.lower(stage) = 'won'$$);
-- Without the right to use the schema, the call refuses.
REVOKE USAGE ON SCHEMA type_home FROM regress_neighbour;
GRANT USAGE ON SCHEMA type_schemas TO regress_neighbour;
GRANT SELECT ON node, deal TO regress_neighbour;
SET ROLE regress_neighbour;
SELECT total($$stage = 'won'$$);
SELECT total('amount < 50');
RESET ROLE;
GRANT USAGE ON SCHEMA type_home TO regress_neighbour;
SET ROLE regress_neighbour;
SELECT total($$stage = 'won'$$);
RESET ROLE;

CALL hierroll.drop_hierarchy('sales');
DROP SCHEMA type_schemas, type_home CASCADE;
DROP ROLE regress_neighbour;
