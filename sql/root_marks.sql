-- What stands for "no parent" in the tables that people have.
CREATE SCHEMA root_marks;
SET search_path = root_marks;

-- The table has two rows: `top` with that mark, and `below` under it.
CREATE FUNCTION status_with(type text, top text, below text, mark text) RETURNS text LANGUAGE plpgsql
SET client_min_messages = error AS $$
BEGIN
    EXECUTE format('CREATE TABLE node AS SELECT id::%1$s, parent::%1$s FROM (VALUES (%2$L, %4$L), (%3$L, %2$L)) v (id, parent)',
                   type, top, below, mark);
    RETURN (SELECT string_agg(DISTINCT status, ',') FROM hierroll.flatten('node', 'id', 'parent'));
END
$$;
CREATE FUNCTION marks(type text, top text, below text, VARIADIC marks text[]) RETURNS TABLE (mark text, status text)
LANGUAGE plpgsql AS $$
BEGIN
    FOREACH mark IN ARRAY marks LOOP
        status := status_with(type, top, below, mark);
        mark := format('%s %L', type, mark);
        RETURN NEXT;
        DROP TABLE node;
    END LOOP;
END
$$;

-- These are marks.
SELECT * FROM marks('int', '1', '2', '0', '-1')
UNION ALL SELECT * FROM marks('numeric(4, 2)', '1', '2', '0', '-1')
UNION ALL SELECT * FROM marks('float8', '1', '2', '0', '-1')
UNION ALL SELECT * FROM marks('text', 'a', 'b', '', '0', '-1', '   ', '000000000000000', '0.0')
UNION ALL SELECT * FROM marks('char(4)', 'a', 'b', '', '0000', '-1')
UNION ALL SELECT * FROM marks('uuid', md5('a'), md5('b'), '00000000-0000-0000-0000-000000000000');

-- These are parents that are missing.
SELECT * FROM marks('int', '1', '2', '-2', '-10', '10')
UNION ALL SELECT * FROM marks('numeric', '1', '2', '-1.5', '0.5')
UNION ALL SELECT * FROM marks('text', 'a', 'b', '-', '.', '001', '0 0', 'NULL')
UNION ALL SELECT * FROM marks('uuid', md5('a'), md5('b'), '00000000-0000-0000-0000-000000000001');

-- A node that has the mark as its id is a parent like any other.
CREATE VIEW with_minus_one (id, parent) AS VALUES (-1, NULL), (1, -1);
SELECT node_id, parent_id, depth FROM hierroll.flatten('with_minus_one', 'id', 'parent') ORDER BY 1;

-- With no root at all, the warning names what they lack, and its hint works.
CREATE VIEW topless (id, parent) AS VALUES (1, 999), (2, 999), (3, 1);
SELECT count(*) FILTER (WHERE status = 'ok') AS ok FROM hierroll.flatten('topless', 'id', 'parent');
SELECT node_id, root_id FROM hierroll.flatten('topless', 'id', 'parent', missing_parents => 'root') ORDER BY 1;
SELECT count(*) FILTER (WHERE status = 'ok') AS ok FROM hierroll.flatten('topless', 'id', 'parent - id');

SET client_min_messages = warning;
DROP SCHEMA root_marks CASCADE;
