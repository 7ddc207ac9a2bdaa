-- A run never writes over, deletes or links to a row that has taken the id of a copy.
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
SET client_min_messages = warning;
\set ECHO none
\i test/lib/two_schemas.sql
\set ECHO all

CALL in_both('CREATE TABLE cart (id serial PRIMARY KEY, label text);
              CREATE TABLE item (id serial PRIMARY KEY, what text, cart_id int REFERENCES cart ON DELETE CASCADE)');
INSERT INTO live.cart (label) VALUES ('one'), ('two');
INSERT INTO live.item (what, cart_id) VALUES ('pen', 1), ('ink', 2);
CREATE VIEW carts AS SELECT c.id, label, what FROM cart c LEFT JOIN item ON cart_id = c.id ORDER BY 1, 3;
CALL hierroll.add_object('p', 'item', NULL, with_parents => true);
SELECT run();

-- Runs the statement of the hint, with this answer.
CREATE PROCEDURE answer(is_copy boolean, condition text DEFAULT 'true') LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    PERFORM run();
    RAISE 'the run was not refused';
EXCEPTION WHEN object_not_in_prerequisite_state THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    EXECUTE replace(substring(hint FROM 'UPDATE [^;]*'), 'true', is_copy::text) || ' AND ' || condition;
END $$;

-- Neither freezing, nor new files, nor row locks, nor other columns put a copy in doubt.
VACUUM FREEZE cart;
VACUUM FULL cart, item, p_copied_rows;
ALTER SEQUENCE cart_id_seq RESTART 3;
SELECT count(*) FROM (SELECT FROM cart FOR UPDATE) locked;
ALTER TABLE cart ADD COLUMN remark text DEFAULT 'none';
SELECT run();
ALTER TABLE cart DROP COLUMN remark;
SELECT run();

-- The sequence is set back, and the target's own row takes an id.
DELETE FROM cart WHERE id = 2;
SELECT setval('cart_id_seq', 1);
INSERT INTO cart (label) VALUES ('own');
VACUUM FULL FREEZE cart;
TABLE problems;
SELECT run();
CALL answer(false);
SELECT run();
TABLE carts;

-- An edited copy is updated, also beside a deleted one.
UPDATE cart SET label = 'edited' WHERE id = 1;
VACUUM FREEZE cart;
SELECT run();
BEGIN;
UPDATE cart SET label = 'edited' WHERE id = 1;
DELETE FROM cart WHERE id = 3;
SELECT run();
ROLLBACK;
TABLE carts;

-- The target's own row has been updated too, and only a sequence that lags gives it away.
BEGIN;
DELETE FROM cart;
SELECT setval('cart_id_seq', 1, false);
INSERT INTO cart (label) VALUES ('own');
UPDATE cart SET label = 'own, edited';
TABLE problems;
ROLLBACK;
SELECT setval('cart_id_seq', 3);

-- Here only the new files do. The answer holds for one run.
BEGIN;
TRUNCATE cart RESTART IDENTITY CASCADE;
INSERT INTO cart (label) VALUES ('own'), ('own'), ('own');
UPDATE cart SET label = 'own, edited';
TABLE problems;
CALL answer(true);
SELECT run();
SELECT count(is_copy) FROM p_copied_rows;
ROLLBACK;

-- Rows that are written anew with the same values are still the copies.
ALTER TABLE cart ADD COLUMN luck float8 DEFAULT random();
ALTER TABLE cart DROP COLUMN luck;
SELECT run();

-- One of each, and the target's own has the very values of the copy that it replaced.
UPDATE cart SET label = 'edited again' WHERE id = 1;
DELETE FROM cart WHERE id = 3;
INSERT INTO cart VALUES (3, 'two');
TABLE problems;
CALL answer(true, $$target_id = '1'$$);
CALL answer(false);
SELECT run();
TABLE carts;

-- The copy and the row that replaces it are of one transaction.
BEGIN;
UPDATE live.cart SET label = 'Two' WHERE id = 2;
SELECT run();
DELETE FROM cart WHERE id = 4;
INSERT INTO cart VALUES (4, 'own too');
TABLE problems;
ROLLBACK;

-- A delete spares such a row too.
BEGIN;
DELETE FROM item WHERE what = 'pen';
INSERT INTO item VALUES (1, 'own', 2);
CALL hierroll.remove_object('p', 'item');
CALL hierroll.add_object('p', 'item', NULL, action => 'delete');
CALL answer(false);
CALL hierroll.add_object('p', 'cart', NULL, action => 'update');
SELECT run();
TABLE item;
SELECT count(*) FROM p_copied_rows WHERE target = 'box.item (id)';
ROLLBACK;

-- What the run's own triggers do to a copy is no edit.
ALTER TABLE cart ADD COLUMN items int DEFAULT 0;
CREATE FUNCTION count_item() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN UPDATE cart SET items = items + 1 WHERE id = NEW.cart_id; RETURN NULL; END';
CREATE TRIGGER count_item AFTER INSERT ON item FOR EACH ROW EXECUTE FUNCTION count_item();
INSERT INTO live.cart (label) VALUES ('three');
INSERT INTO live.item (what, cart_id) VALUES ('nib', 1), ('pad', 3);
SELECT run();
SELECT run();

-- A uuid that the target made up is no other row's, so an edited copy is known.
CALL in_both('CREATE TABLE tag (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), name text)');
INSERT INTO live.tag (name) VALUES ('red');
CALL start_again();
CALL hierroll.add_object('p', 'tag', NULL);
SELECT run();
UPDATE tag SET name = 'edited';
SELECT run();

-- A sequence may number an id of any type, and may count down.
CREATE FUNCTION edit_and_reuse(id_type text, id text, step int) RETURNS TABLE (edited text, reused text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE SEQUENCE box.numbers INCREMENT %s;
                    CREATE TABLE live.memo (id int PRIMARY KEY, body text);
                    CREATE TABLE box.memo (id %s PRIMARY KEY DEFAULT %s, body text)', step, id_type, id);
    INSERT INTO live.memo VALUES (1, 'copied'), (2, 'copied');
    CALL start_again();
    CALL hierroll.add_object('p', 'memo', NULL);
    PERFORM run();
    UPDATE box.memo SET body = 'edited';
    edited := run();
    DELETE FROM box.memo;
    PERFORM setval('box.numbers', step, false);
    INSERT INTO box.memo (body) VALUES ('own');
    UPDATE box.memo SET body = 'own, edited';
    reused := (SELECT problem FROM hierroll.validate_pipeline('p'));
    DROP TABLE live.memo, box.memo;
    DROP SEQUENCE box.numbers;
    RETURN NEXT;
END $$;
SELECT * FROM edit_and_reuse('numeric', $$nextval('numbers')$$, 1);
SELECT * FROM edit_and_reuse('text', $$'M-' || nextval('numbers')$$, 1);
SELECT * FROM edit_and_reuse('int', $$nextval('numbers') + 1000$$, 1);
SELECT * FROM edit_and_reuse('int', $$nextval('numbers')$$, -1);

-- Without an index, two rows may have one id at the same time.
CALL in_both('CREATE TABLE shelf (id serial, name text); CREATE TABLE book (title text PRIMARY KEY, shelf_id int)');
INSERT INTO live.shelf (name) VALUES ('copied');
INSERT INTO live.book VALUES ('Emma', 1);
INSERT INTO shelf VALUES (1, 'own');
CALL start_again();
CALL hierroll.add_reference('p', 'book', 'shelf_id', 'shelf', 'id');
CALL hierroll.add_object('p', 'shelf', NULL);
CALL hierroll.add_object('p', 'book', 'title');
SELECT run();
CALL hierroll.build_pipeline('p');
CALL hierroll.set_mapping('p', 'shelf', 'id', NULL);
SELECT setval('shelf_id_seq', 5);
SELECT run();
INSERT INTO shelf VALUES (6, 'own too');
SELECT run();
TABLE shelf;

DROP SCHEMA live, box CASCADE;
