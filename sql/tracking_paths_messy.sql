-- Seeded random changes of a table that is both nodes and facts, with repeated rows, several spellings, quoted
-- segments and the path without segments. refreshed() compares every stored row with a full calculation.
CREATE SCHEMA messy_paths;
SET search_path = messy_paths;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/random.sql
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE post (path text, other text, title text, amount int);
CREATE INDEX ON post (hierroll.path_key(path, '/') text_pattern_ops);
CREATE INDEX ON post (hierroll.path_key(other, '/'));
CREATE TABLE outcome (hierarchy text, how text, in_part boolean);

-- The segments sort on either side of the separator. `mess` is the share of paths that are spelled otherwise.
CREATE FUNCTION any_path(mess float) RETURNS text
RETURN CASE WHEN random() < 0.03 THEN '/'
            ELSE CASE WHEN random() < mess THEN '' ELSE '/' END
                 || array_to_string(ARRAY(SELECT (ARRAY['a', 'a b', 'a0', '"a/a"'])[pick(4)] FROM generate_series(1, pick(3))), '/')
                 || CASE WHEN random() < mess THEN '/' ELSE '' END END;
CREATE PROCEDURE add_posts(count int, mess float) LANGUAGE sql AS $$
    INSERT INTO post SELECT any_path(mess), any_path(mess), 't' || pick(2), pick(4) FROM generate_series(1, count);
$$;

CREATE PROCEDURE exercise(name text, seed int, mess float, shape text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(1.0 / seed);
    TRUNCATE post;
    CALL add_posts(40, mess);
    EXECUTE format('CALL hierroll.create_hierarchy(%L, ''post'', path_to_root => ''path'', levels => 1%s)', name, shape);
    CALL hierroll.add_measure(name, 'sum', 'post', 'amount');
    CALL hierroll.add_measure(name, 'max', 'post', 'amount', 'path, other', aggregate => 'max');
    CALL hierroll.track_changes(name);
    CALL hierroll.refresh(name);
    FOR round IN 1..25 LOOP
        CALL add_posts(pick(3) - 1, mess);
        DELETE FROM post WHERE random() < 0.025;
        UPDATE post SET path = any_path(mess) WHERE random() < 0.01;
        UPDATE post SET title = 't' || pick(3), amount = pick(4) WHERE random() < 0.02;
        INSERT INTO outcome VALUES (name, refreshed(name));
        UPDATE outcome SET in_part = (SELECT nodes FROM hierroll.runs ORDER BY run DESC LIMIT 1) <
                                     (SELECT nodes FROM hierroll.hierarchy_finding ORDER BY object_id DESC LIMIT 1)
        WHERE in_part IS NULL;
        COMMIT;
    END LOOP;
    CALL hierroll.drop_hierarchy(name);
END
$$;

CALL exercise('tidy', 1, 0, '');
CALL exercise('messy', 2, 0.04, '');
CALL exercise('labelled', 3, 0.05, $$, label => 'title'$$);
CALL exercise('orphans', 4, 0.05, $$, missing_parents => 'orphan'$$);
CALL exercise('ordered', 5, 0, $$, missing_parents => 'root', order_by => 'title DESC'$$);

SELECT hierarchy, avg((how LIKE 'incremental%')::int) > 0.8 AS mostly_incremental, avg(in_part::int) > 0.3 AS often_in_part
FROM outcome GROUP BY 1 ORDER BY 1;

DROP SCHEMA messy_paths CASCADE;
