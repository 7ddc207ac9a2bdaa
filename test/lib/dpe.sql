-- Short ways to write Data Processing Engine definitions in tests. Each function gives one node.
CREATE FUNCTION node(list text, name text, body jsonb) RETURNS jsonb
RETURN jsonb_build_object(list, jsonb_build_object('name', name) || body);

-- 'a b c, d e' as [{key1: a, key2: b, key3: c}, {key1: d, key2: e}]
CREATE FUNCTION items(list text, VARIADIC keys text[]) RETURNS jsonb
RETURN (SELECT coalesce(jsonb_agg(jsonb_object(keys[:cardinality(words)], words) ORDER BY n), '[]')
        FROM string_to_table(list, ',') WITH ORDINALITY i (item, n),
             regexp_split_to_array(trim(item, E' \n'), '\s+') words);

CREATE FUNCTION source(name text, object text, fields text) RETURNS jsonb
RETURN node('datasources', name, jsonb_build_object(
    'sourceName', object, 'type', 'StandardObject', 'fields', items(fields, 'name', 'dataType', 'alias')));

CREATE FUNCTION filter(name text, input text, criteria text, condition text DEFAULT NULL) RETURNS jsonb
RETURN node('filters', name, jsonb_build_object(
    'sourceName', input, 'filterCondition', condition,
    'criteria', items(criteria, 'sourceFieldName', 'operator', 'value')));

CREATE FUNCTION joined(name text, type text, a text, b text, keys text, fields text) RETURNS jsonb
RETURN node('joins', name, jsonb_build_object(
    'type', type, 'primarySourceName', a, 'secondarySourceName', b,
    'joinKeys', items(keys, 'primarySourceFieldName', 'secondarySourceFieldName'),
    'fields', items(fields, 'sourceName', 'sourceFieldName', 'alias')));

CREATE FUNCTION appended(name text, inputs text[], disjoint boolean DEFAULT false) RETURNS jsonb
RETURN node('appends', name, jsonb_build_object('sources', inputs, 'isDisjointedSchema', disjoint));

CREATE FUNCTION grouped(name text, input text, keys text[], fields text) RETURNS jsonb
RETURN node('aggregates', name, jsonb_build_object(
    'sourceName', input, 'groupBy', keys, 'fields', items(fields, 'aggregateFunction', 'sourceFieldName', 'alias')));

-- Each field is 'alias type formula'.
CREATE FUNCTION formula(name text, input text, VARIADIC fields text[]) RETURNS jsonb
RETURN node('transforms', name, jsonb_build_object(
    'sourceName', input, 'transformationType', 'Expression', 'expressionFields',
    (SELECT jsonb_agg(jsonb_object('{alias,dataType,expression}', regexp_match(field, '^(\S+) (\S+) (.*)$')))
     FROM unnest(fields) field)));

CREATE FUNCTION writeback(name text, input text, operation text, object text, fields text) RETURNS jsonb
RETURN node('writebacks', name, jsonb_build_object(
    'sourceName', input, 'operationType', operation, 'targetObjectName', object,
    'fields', items(fields, 'sourceFieldName', 'targetFieldName', 'relationshipName', 'parentName')));

CREATE FUNCTION variable(name text, type text, default_value text DEFAULT NULL) RETURNS jsonb
RETURN node('parameters', name, jsonb_build_object('dataType', type, 'defaultValue', default_value));

-- node + '{"key": value}' sets more keys.
CREATE FUNCTION amended(node jsonb, more jsonb) RETURNS jsonb
RETURN (SELECT jsonb_object_agg(key, value || more) FROM jsonb_each(node));
CREATE OPERATOR + (LEFTARG = jsonb, RIGHTARG = jsonb, FUNCTION = amended);

CREATE FUNCTION document(VARIADIC nodes jsonb[]) RETURNS text
RETURN (SELECT jsonb_build_object('FullName', 'Test', 'Metadata', jsonb_object_agg(key, list))::text
        FROM (SELECT key, jsonb_agg(value ORDER BY n) AS list
              FROM unnest(nodes) WITH ORDINALITY u (node, n), jsonb_each(node) GROUP BY key) lists);

-- Imports the nodes as the definition "d".
CREATE FUNCTION define(VARIADIC nodes jsonb[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.import_definition('d', document(VARIADIC nodes), replace => true, new_settings => true);
END
$$;

-- A node's rows in order, with the named fields between bars and NULL as ~.
CREATE FUNCTION rows_of(node text, fields text, variables jsonb DEFAULT '{}') RETURNS text VOLATILE
RETURN (SELECT string_agg(line, '  ' ORDER BY line COLLATE "C")
        FROM hierroll.preview('d', node, variables, NULL) r,
             LATERAL (SELECT string_agg(CASE WHEN r ? f THEN coalesce(r ->> f, '~') ELSE 'no such field' END, '|')
                      FROM string_to_table(fields, ' ') f) l (line));

-- Imports the document of "d" again with these arguments, such as 'adopt => true'.
CREATE PROCEDURE import_with(arguments text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CALL hierroll.import_definition(''d'', %L, replace => true, %s)',
                   (SELECT document FROM hierroll.definitions WHERE name = 'd' AND schema_name = current_schema), arguments);
END
$$;
