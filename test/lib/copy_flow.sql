-- A dataflow that copies these fields of an object into a dataset.
CREATE FUNCTION copy_flow(object text, dataset text, VARIADIC fields text[]) RETURNS text
LANGUAGE sql AS $$ SELECT jsonb_build_object(
    'S', jsonb_build_object('action', 'sfdcDigest', 'parameters', jsonb_build_object(
        'object', object, 'fields', to_jsonb(ARRAY(SELECT jsonb_build_object('name', f) FROM unnest(fields) f)))),
    'R', jsonb_build_object('action', 'sfdcRegister', 'parameters', jsonb_build_object('source', 'S', 'alias', dataset)))::text $$;
