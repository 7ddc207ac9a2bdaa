# Sources on another server: one that is being reloaded is not taken for empty, and facts that a
# shard has grouped are still counted one by one when they match no node.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my $server = start_server('both');
$server->safe_psql('postgres', 'CREATE DATABASE far');

sub here { return $server->safe_psql('postgres', shift) }
sub far { return $server->safe_psql('far', shift) }

sub messages
{
	$server->psql('postgres', "\\set VERBOSITY verbose\n" . shift, stderr => \my $messages);
	return $messages;
}

my %rows = (node => 'VALUES (1), (2)', edge => 'VALUES (2, 1)', sale => 'VALUES (1, 2, 5)', hidden => 'VALUES (2, 2, 7)');
far('CREATE TABLE node (id int); CREATE TABLE edge (child int, parent int);
	CREATE TABLE sale (year int, node int, amount int); CREATE TABLE hidden (LIKE sale); CREATE TABLE unused (LIKE sale)');
far("INSERT INTO $_ $rows{$_}") for keys %rows;

# The owner reaches one table only through a parent, and one only through another role's view and mapping.
here(qq{
	CREATE EXTENSION hierroll;
	CREATE EXTENSION postgres_fdw;
	CREATE EXTENSION dblink;
	CREATE ROLE keeper;
	GRANT CREATE ON SCHEMA public TO keeper;
	CREATE SCHEMA closed;
	CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '@{[ $server->host ]}', port '@{[ $server->port ]}', dbname 'far');
	CREATE SERVER other FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '@{[ $server->host ]}', port '@{[ $server->port ]}', dbname 'far');
	CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (user '@{[ here('SELECT current_user') ]}', password_required 'false');
	CREATE USER MAPPING FOR CURRENT_USER SERVER other;
	IMPORT FOREIGN SCHEMA public LIMIT TO (node, edge) FROM SERVER far INTO public;
	IMPORT FOREIGN SCHEMA public LIMIT TO (hidden) FROM SERVER other INTO closed;
	CREATE FOREIGN TABLE closed.spare (year int) SERVER other OPTIONS (schema_name 'public', table_name 'unused');
	CREATE VIEW shown AS TABLE closed.hidden;
	CREATE TABLE sales (year int, node int, amount int) PARTITION BY LIST (year);
	CREATE FOREIGN TABLE closed.sale PARTITION OF sales FOR VALUES IN (1) SERVER far OPTIONS (schema_name 'public');
	CREATE FOREIGN TABLE closed.unused PARTITION OF sales DEFAULT SERVER far OPTIONS (schema_name 'public');
	GRANT SELECT ON node, edge, sales, shown TO keeper;
	SET ROLE keeper;
	CALL hierroll.create_hierarchy('org', 'node', 'id', edges => 'edge', edge_child => 'child', edge_parent => 'parent');
	CALL hierroll.add_measure('org', 'sales', 'sales', 'amount', 'node', fact_filter => 'amount < 100');
	CALL hierroll.add_measure('org', 'shown', 'shown', 'amount', 'node');});

my $refresh = "CALL hierroll.refresh('org')";
my $total = 'SELECT sum(total_value) FROM org_summary WHERE node_id = 1';
is(messages($refresh), '', 'a table that never had rows is no trouble');
is(here($total), 12, 'the total');

# The remote snapshot is taken, and then the table is reloaded in one transaction.
for my $table (qw(node edge sale hidden))
{
	my $reload = "SELECT dblink_exec(\$\$@{[ $server->connstr('far') ]}\$\$, 'TRUNCATE $table; INSERT INTO $table $rows{$table}')";
	like(messages("BEGIN; TABLE closed.unused; TABLE closed.spare; $reload; $refresh; COMMIT"), qr/40001: foreign table \w+\.$table had rows/, "a reload of $table fails to serialize");
	is(messages($refresh), '', 'and a retry succeeds');
	is(here($total), 12, 'with the right total');
}

far('UPDATE sale SET amount = 500');
is(messages($refresh), '', 'a filter may match nothing');
is(here($total), 7, 'and then counts nothing');

far('DELETE FROM hidden');
is(messages("CALL hierroll.refresh('org', 'sales')"), '', 'a refresh of another measure does not ask');
my ($hint) = messages($refresh) =~ /HINT:.* run (CALL .*)\./;
is(messages($hint), '', 'nor forget, and the hint accepts an empty table');
is(messages($refresh), '', 'for good');
is(here($total), 0, 'with a total of 0');

far('INSERT INTO hidden VALUES (2, 1, 1), (2, 9, 10), (2, 9, 20), (2, 9, NULL), (2, NULL, 40)');
like(
	messages("SELECT FROM hierroll.rollup('node', 'closed.hidden', 'amount', 'node', 'id', 'id', aggregate => '$_->[0]')"),
	qr/3 facts match no node\Q$_->[1]\E\nDETAIL:.*"9"/, "a shard's unplaced facts are counted for $_->[0]")
  for [ sum => ' (sum 30)' ], [ count => ' (count 2)' ], [ avg => ' (avg 15)' ], [ max => ' (max 20)' ], [ count_distinct => '' ];

done_testing();
