-- problems reports what the other functions refuse or warn about.
CREATE SCHEMA problems;
SET search_path = problems;
\pset null '<null>'

CREATE VIEW node(id, parent) AS VALUES
    ('root', NULL), ('fine', 'root'), ('lost', 'gone'), ('under lost', 'lost'), ('A', 'B'), ('B', 'A'), ('under loop', 'B'),
    ('twice', 'root'), ('twice', 'fine'), ('twice', 'fine'), (NULL, 'root');
SELECT * FROM hierroll.problems('node', 'id', 'parent') ORDER BY 1, 2;
SELECT problem, count(*) FROM hierroll.problems('node', 'id', 'parent', several_parents => true) GROUP BY 1 ORDER BY 1;
SELECT * FROM hierroll.problems('node', 'id', 'parent', node_filter => $$id IN ('root', 'fine')$$);

CREATE VIEW located(id, path) AS VALUES (1, 'a'), (2, '/a/'), (3, NULL), (4, 'x/y'), (NULL, 'b');
SELECT * FROM hierroll.problems('located', 'id', path_to_root => 'path') ORDER BY 1, 2;

SET client_min_messages = warning;
DROP SCHEMA problems CASCADE;
