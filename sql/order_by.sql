-- order_by puts the rows of flatten and rollup into outline order.
CREATE SCHEMA order_by;
SET search_path = order_by;
SET client_min_messages = error;
\pset format unaligned
\pset tuples_only on

CREATE FUNCTION expect(found text, expected text) RETURNS text
RETURN CASE WHEN found = expected THEN 'ok' ELSE 'WRONG: ' || coalesce(found, 'NULL') END;

-- Flatten and rollup must agree on a tree.
CREATE FUNCTION outline(nodes regclass, order_by text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(CASE WHEN f.node_id = r.node_id THEN f.node_id ELSE '?' END, ' ' ORDER BY ordinality)
    FROM hierroll.flatten(nodes, 'id', 'parent', order_by => order_by) WITH ORDINALITY f
    FULL JOIN hierroll.rollup(nodes, nodes, '1', id => 'id', parent => 'parent', order_by => order_by) WITH ORDINALITY r USING (ordinality)
$$;

-- 1 has the children 2, 3 and 10, and 2 has 4 and 5. The other root is 6.
CREATE TABLE n (id int, parent int, position numeric, "Owner's, rank" int, "Name" text, "desc" int, nulls int, document json);
INSERT INTO n VALUES (5, 2, 1, 1, 'b', 1, 2), (10, 1, 2.0, 1, 'a', 2, 3), (3, 1, NULL, 2, 'B', 3, 1), (4, 2, 7, 2, 'c', 2, 1),
                     (1, NULL, 9, 1, 'y', 2, 1), (2, 1, 2, 3, 'c', 1, 2), (6, NULL, 8, 2, 'x', 1, 2);
SELECT expect(outline('n', 'position'), '6 1 2 5 4 10 3');
SELECT expect(outline('n', 'position NULLS FIRST'), '6 1 3 2 5 4 10');
SELECT expect(outline('n', 'position desc'), '1 3 2 4 5 10 6');
SELECT expect(outline('n', 'position DESC NULLS LAST, id DESC'), '1 10 2 4 5 3 6');
SELECT expect(outline('n', 'position USING >'), '1 3 2 4 5 10 6');
SELECT expect(outline('n', 'Name COLLATE "C"'), '6 1 3 10 2 5 4');
SELECT expect(outline('n', 'lower("Name") ASC -- a comment'), '6 1 10 3 2 5 4');
SELECT expect(outline('n', 'Owner''s, rank DESC, Name'), '6 1 2 4 5 3 10');
SELECT expect(outline('n', 'desc DESC'), '1 3 10 2 4 5 6');
SELECT expect(outline('n', '-node.desc'), '1 3 10 2 4 5 6');
SELECT expect(outline('n', '0 + nulls NULLS FIRST'), '1 3 2 4 5 10 6');
SELECT expect(outline('n', '(position IS NULL, -id)'), '6 1 10 2 5 4 3');
SELECT expect(outline('n', '(SELECT count(*) FROM n c WHERE c.parent = node.id ORDER BY 1 DESC)'), '6 1 3 10 2 4 5');

-- Ties go by id, in the id's own type.
SELECT expect(outline('n', 'true'), '1 2 4 5 3 10 6');
CREATE VIEW as_text AS SELECT id::text, parent::text FROM n;
SELECT expect(outline('as_text', '''same'''), '1 10 2 4 5 3 6');

-- An enum goes by its own order, and a node with several rows by the first of them in the order given.
CREATE TYPE section AS ENUM ('revenue', 'costs', 'assets');
CREATE TABLE repeated AS
SELECT * FROM (VALUES ('a', NULL, 'costs'::section), ('b', NULL, 'assets'), ('b', NULL, 'revenue')) v (id, parent, section);
SELECT expect(outline('repeated', 'section'), 'b a'), expect(outline('repeated', 'section DESC'), 'b a');

-- Broken branches follow the roots': 1 is an orphan, 4 and 5 are a loop, and 3 hangs from that.
CREATE TABLE broken AS SELECT * FROM (VALUES (0, 3), (1, 99), (2, 1), (3, 5), (4, 5), (5, 4), (6, NULL), (7, 6)) v (id, parent);
SELECT expect(outline('broken', 'id'), '6 7 1 2 4 5 3 0');

-- Each group is an outline of its own.
CREATE TABLE f AS SELECT * FROM (VALUES (4, 'x'), (3, 'x'), (6, 'y'), (5, 'x'), (10, 'y')) v (node, kind);
SELECT expect(string_agg(node_id, ' ' ORDER BY ordinality), CASE group_values[1] WHEN 'x' THEN '1 2 5 4 3' ELSE '6 1 10' END)
FROM hierroll.rollup('n', 'f', '1', 'node', 'id', 'parent', group_by => 'kind', order_by => 'position') WITH ORDINALITY
GROUP BY group_values;

-- Flatten has the bolt under each parent, and rollup where flatten has it last.
CREATE TABLE part AS SELECT unnest('{table,top,leg,bolt,paint}'::text[]) AS name;
CREATE TABLE bill AS
SELECT * FROM (VALUES ('table', 'top'), ('table', 'leg'), ('table', 'bolt'), ('leg', 'paint'), ('leg', 'bolt')) v (assembly, component);
SELECT expect(string_agg(path, ' ' ORDER BY ordinality), '/table /table/bolt /table/leg /table/leg/bolt /table/leg/paint /table/top')
FROM hierroll.flatten('part', 'name', include_self => true, root_first => true, several_parents => true, order_by => 'name',
                      edges => 'bill', edge_child => 'component', edge_parent => 'assembly') WITH ORDINALITY;
SELECT expect(string_agg(node_id || '=' || total_value, ' ' ORDER BY ordinality), 'table=5 leg=3 bolt=1 paint=1 top=1')
FROM hierroll.rollup('part', 'part', '1', id => 'name', several_parents => true, order_by => 'name',
                     edges => 'bill', edge_child => 'component', edge_parent => 'assembly') WITH ORDINALITY;

-- The other functions take it too, and so does a table without rows.
SELECT count(*) = 2 FROM hierroll.ancestry('n', 'id', 'parent', descendant => '4', order_by => 'position');
SELECT count(*) = 3 FROM hierroll.problems('broken', 'id', 'parent', order_by => 'id');
SELECT count(*) = 0 FROM hierroll.flatten('n', 'id', 'parent', node_filter => 'false', order_by => 'position');

-- Nothing but an ORDER BY list gets through.
CREATE FUNCTION refusal(order_by text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN 'WRONG: ' || outline('n', order_by);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT refusal(text)
FROM unnest(ARRAY['', 'id,', 'DESC', 'id DESC DESC', 'id NULLS', 'id LIMIT 1', 'id DESC LIMIT 1', 'id DESC FOR UPDATE', 'id; SELECT 1',
                  'id) + (1', 'id AS x', 'id DESC /*', 'id USING =', 'id COLLATE "C"', 'max(id)', 'rank() OVER ()',
                  'generate_series(1, 2)', 'node.*']) text;
\set SHOW_CONTEXT never
SELECT outline('n', 'document');
SELECT outline('n', 'id, positon DESC');

DROP SCHEMA order_by CASCADE;
