-- Keys compare as "=" would, and come back unchanged.
CREATE SCHEMA keys;
SET search_path = keys;
\pset null '<null>'

CREATE VIEW code(id, parent, amount) AS VALUES ('007', NULL, 1), ('7', NULL, 2), ('x', '007', 4);
SELECT node_id, total_value FROM hierroll.rollup('code', 'code', 'amount', 'id', 'id', 'parent') ORDER BY 1;

CREATE VIEW device(id, parent) AS
VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, NULL::uuid), ('00000000-0000-0000-0000-000000000002', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11');
SELECT node_id, ancestors FROM hierroll.flatten_as(NULL::uuid, 'device', 'id', 'parent') ORDER BY 1;

-- 4294967297 is not 1, although its low half is.
CREATE VIEW widths(id, parent) AS VALUES (1, NULL), (-2, 1::bigint), (3, 4294967297), (4, -2);
SELECT node_id, parent_id, status FROM hierroll.flatten('widths', 'id', 'parent') ORDER BY 1;
SELECT node_id, node_value FROM hierroll.rollup('widths', 'widths', 'id', 'parent', 'id', 'parent', node_filter => 'id = 1');

-- An orphan keeps its row where the type cannot hold the parent that it names.
SELECT node_id, parent_id, status FROM hierroll.flatten_as(NULL::int, 'widths', 'id', 'parent') WHERE node_id = 3;
CREATE VIEW imported(id, parent) AS VALUES (1, NULL), (2, 1.0), (3, 1.5), (4, 32767), (5, 32768), (6, -32768);
SELECT node_id, parent_id, status FROM hierroll.flatten_as(NULL::smallint, 'imported', 'id', 'parent') ORDER BY 1;

-- The type of an _as form must hold each id exactly.
CREATE VIEW half(id, parent) AS VALUES (1.5, NULL::numeric);
SELECT node_id FROM hierroll.flatten_as(NULL::int, 'half', 'id', 'parent');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
SELECT node_id FROM hierroll.flatten_as(NULL::positive, 'widths', 'id', 'parent', node_filter => 'id < 3');

CREATE TYPE rank AS ENUM ('chief', 'deputy');
CREATE DOMAIN post AS rank;
CREATE VIEW staff(id, parent) AS VALUES ('chief'::post, NULL::rank), ('deputy'::post, 'chief');
SELECT * FROM hierroll.ancestry('staff', 'id', 'parent', descendant => 'deputy');

CREATE TABLE padded (id char(4) PRIMARY KEY, parent char(8), size positive);
INSERT INTO padded VALUES ('a', ' ', 1), ('b', 'a', 2);
SELECT '[' || node_id || ']' AS node_id, total_value, status FROM hierroll.rollup('padded', 'padded', 'size', 'id::varchar', parent => 'parent') ORDER BY 1;

-- citext ignores case even when its schema is not on the search path, but not against text.
CREATE SCHEMA keys_hidden;
CREATE EXTENSION citext SCHEMA keys_hidden;
CREATE TABLE person (email keys_hidden.citext PRIMARY KEY, boss keys_hidden.citext, path keys_hidden.citext);
INSERT INTO person VALUES ('Ann@x', NULL, 'ann'), ('Bob@x', 'ANN@X', 'ANN/bob');
CREATE VIEW claim(who, amount) AS VALUES ('BOB@x'::keys_hidden.citext, 5), ('Bob@x', 1);
SELECT node_id, total_value FROM hierroll.rollup('person', 'claim', 'amount', 'who', parent => 'boss') ORDER BY 1;
SELECT node_id, total_value FROM hierroll.rollup('person', 'claim', 'amount', 'who::text', path_to_root => 'path') ORDER BY 1;
SELECT node_id, total_value, group_values
FROM hierroll.rollup('person', 'claim', 'who', 'who', parent => 'boss', aggregate => 'count_distinct', group_by => 'who') ORDER BY 1;

-- A composite key, inferred whatever the order of the foreign keys' columns.
CREATE TABLE account (company int, code int, parent_code int, PRIMARY KEY (company, code),
                      FOREIGN KEY (parent_code, company) REFERENCES account (code, company));
CREATE TABLE entry (company bigint, code smallint, amount int, FOREIGN KEY (company, code) REFERENCES account);
INSERT INTO account VALUES (1, 10, NULL), (2, 10, NULL), (1, 11, 10);
INSERT INTO entry VALUES (1, 11, 5), (NULL, 11, 100);
SELECT node_id, total_value, status FROM hierroll.rollup('account', 'entry', 'amount') ORDER BY 1;
CREATE TYPE account_key AS (company int, code int);
SELECT (node_id).code, ancestors, path FROM hierroll.flatten_as(NULL::account_key, 'account') WHERE depth = 1;
SELECT * FROM hierroll.rollup('account', 'entry', 'amount', 'company, code', link_to => 'company, code');
SELECT * FROM hierroll.rollup('account', 'entry', 'amount', 'company, code');
SELECT * FROM hierroll.flatten('account', 'company, code');

-- An id is found by its parts' equality, not by how it is shown.
CREATE VIEW spelled(company, code, parent_code) AS VALUES ('a'::char(4), 1.0, NULL), ('a', 2.0, 1);
SELECT typed, a.* FROM unnest(ARRAY['(a,2)', '("a   ",2.0)', '(a,)']) typed
LEFT JOIN hierroll.ancestry('spelled', '(company, code)', '(company, parent_code)', ancestor => '(a,1.00)', descendant => typed) a ON true;
SELECT * FROM hierroll.ancestry('imported', 'id', 'parent', ancestor => '1', node_filter => 'id < 3');

-- A zero in a composite parent marks a root, unless the node has it too.
CREATE VIEW zeroed(company, code, parent_code) AS VALUES (0, 1, 0), (0, 2, 99), (1, 1, 0);
SELECT node_id, parent_id, status FROM hierroll.flatten('zeroed', '(company, code)', '(company, parent_code)') ORDER BY 1;

-- Foreign keys to another column than the id are not compared with the id.
CREATE TABLE unit (id int PRIMARY KEY, number int UNIQUE, parent_number int REFERENCES unit (number));
CREATE TABLE cost (unit_number int REFERENCES unit (number), amount int);
INSERT INTO unit VALUES (1, 2, NULL), (2, 1, 2);
INSERT INTO cost VALUES (1, 5);
SELECT * FROM hierroll.flatten('unit');
SELECT node_id, node_value, total_value FROM hierroll.rollup('unit', 'cost', 'amount', id => 'number') ORDER BY 1;
SELECT node_id, node_value FROM hierroll.rollup('unit', 'cost', 'amount', parent => 'NULL::int') ORDER BY 1;

-- Keys that are stored compressed or out of line.
CREATE TABLE long_key (id text, parent text);
ALTER TABLE long_key ALTER parent SET STORAGE EXTERNAL;
INSERT INTO long_key VALUES (repeat('a', 50000), NULL), ('b', repeat('a', 50000));
SELECT length(node_id), length(path), status FROM hierroll.flatten('long_key', 'id', 'parent') ORDER BY 1;

-- Types that hash but have no order; and many values whose 32-bit hashes collide.
CREATE VIEW many AS SELECT 'b' AS node, i::text::xid AS unordered, i::numeric AS number FROM generate_series(1, 200000) i;
SELECT value, total_value
FROM unnest('{unordered,number}'::text[]) value, hierroll.rollup('padded', 'many', value, 'node', parent => 'parent', aggregate => 'count_distinct')
WHERE node_id = 'a';

SET client_min_messages = warning;
DROP SCHEMA keys, keys_hidden CASCADE;
