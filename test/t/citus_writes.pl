# Writes to a table that Citus manages are refused by name. A table stands in for Citus's catalog.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my $node = start_server('citus_writes');

$node->safe_psql(
	'postgres', slurp_file('test/lib/copy_flow.sql') . q{
	CREATE EXTENSION hierroll;
	CREATE SCHEMA copy;
	CREATE TABLE item AS SELECT 'a' AS code;
	CREATE TABLE copy.item (code text PRIMARY KEY);
	CREATE VIEW shown AS TABLE copy.item;
	CREATE FUNCTION writer(target text) RETURNS text RETURN format('{
		"datasources": [{"name": "S", "sourceName": "Item", "fields": [{"name": "Code"}]}],
		"writebacks": [{"name": "W", "sourceName": "S", "targetObjectName": "%s", "operationType": "Insert",
			"fields": [{"sourceFieldName": "Code", "targetFieldName": "Code"}]}]}', target);
	CALL hierroll.import_definition('to_table', writer('Item'), target_schema => 'copy');
	CALL hierroll.import_definition('to_view', writer('Shown'));
	CALL hierroll.import_definition('to_dataset', copy_flow('Item', 'items', 'Code'));
	CALL hierroll.run_definition('to_dataset');
	CALL hierroll.create_pipeline('p', 'public', 'copy');
	CALL hierroll.add_object('p', 'item', 'code');
	CALL hierroll.build_pipeline('p');
	SET allow_system_table_mods = on;
	CREATE TABLE pg_catalog.pg_dist_partition AS SELECT unnest('{copy.item,items}'::regclass[]) AS logicalrelid});

for my $call (q{run_definition('to_table')}, q{run_definition('to_view')}, q{run_definition('to_dataset')},
	q{run_pipeline('p')}, q{build_pipeline('p')})
{
	like(($node->psql('postgres', "CALL hierroll.$call"))[2],
		qr/cannot write to \S+, because Citus manages table (copy.item|public.items)\n/, "$call is refused");
}

is( $node->safe_psql(
		'postgres', q{UPDATE pg_dist_partition SET logicalrelid = 'item';
		CALL hierroll.run_definition('to_view'); CALL hierroll.run_pipeline('p'); TABLE copy.item}),
	'a',
	'an ordinary table is written, from a source that Citus manages');

done_testing();
