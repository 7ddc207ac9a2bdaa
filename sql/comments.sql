-- Every function, procedure and view of the extension has a comment.
SELECT o.type, count(*) > 0 AS found,
       string_agg(o.identity, ', ' ORDER BY o.identity) FILTER (WHERE coalesce(c.description, '') = '') AS uncommented
FROM pg_extension e
JOIN pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = ('pg_extension'::regclass, e.oid, 'e')
CROSS JOIN pg_identify_object(d.classid, d.objid, 0) o
LEFT JOIN pg_description c ON (c.classoid, c.objoid, c.objsubid) = (d.classid, d.objid, 0)
WHERE e.extname = 'hierroll' AND (d.classid = 'pg_proc'::regclass OR o.type = 'view')
GROUP BY 1 ORDER BY 1;
