ALTER TABLE hierroll.stored_hierarchy ADD COLUMN format integer NOT NULL DEFAULT 1;

