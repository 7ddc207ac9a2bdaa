-- A stored hierarchy whose id is the path keeps its ids, labels, orphans and links.
\if :old
CREATE TABLE folder (path text PRIMARY KEY);
INSERT INTO folder VALUES ('/usr'), ('/usr/lib'), ('/var/log');
CREATE TABLE file (folder text REFERENCES folder, size int);
INSERT INTO file VALUES ('/usr', 1), ('/usr/lib', 10), ('/var/log', 100);
CALL hierroll.create_hierarchy('disk', 'folder', path_to_root => 'path');
CALL hierroll.add_measure('disk', 'size', 'file', 'size');
\endif
\if :between
\else
SET client_min_messages = error;
CALL hierroll.refresh('disk');
\endif
CALL test.expect($$SELECT node_id, label, status, total_value FROM disk_node JOIN disk_summary USING (node_id) ORDER BY 1$$,
                 '/usr,/usr,ok,11 /usr/lib,/usr/lib,ok,10 /var/log,/var/log,orphan,100');
