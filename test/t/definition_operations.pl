# A definition through dump and restore, under pg_cron, and in a read-only transaction.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server has_cron preload_cron);
use Test::More;

my $node = start_server('definition');

sub sql
{
	my ($database, $sql) = @_;
	return $node->safe_psql($database, "SET ROLE analyst; $sql");
}

my $document = slurp_file('examples/won_by_account.batchCalcJobDefinition-meta.xml') =~ s{<writebacks>}{
	<writebacks><name>Keep</name><sourceName>By_Account</sourceName><storageType>Analytics</storageType>
	<targetObjectName>Won</targetObjectName></writebacks><writebacks>}r;
my $totals = 'SELECT won_amount, (SELECT sum("Won") FROM x."Won") FROM x.customer';

$node->safe_psql('postgres', 'CREATE ROLE analyst LOGIN; CREATE DATABASE first');
$node->safe_psql('first', 'CREATE EXTENSION hierroll; CREATE SCHEMA x AUTHORIZATION analyst');
sql('first', qq{
	SET search_path = x;
	CREATE TABLE customer AS SELECT 1 AS id, NULL::numeric AS won_amount;
	CREATE TABLE opportunity AS SELECT 1 AS account_id, 100 AS amount, true AS is_won;
	CALL hierroll.import_definition('won', \$xml\$$document\$xml\$, mapping => '{"Account": "customer"}');
	CALL hierroll.run_definition('won')});
is(sql('first', $totals), '90.00|90.00', 'runs');
is(sql('first', q{BEGIN READ ONLY; SELECT r ->> 'Won' FROM hierroll.preview('x.won', 'Keep') r}),
	'90.00', 'previews in a read-only transaction');

my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
$node->command_ok([ qw(pg_dump -Fc -f), $dump, 'first' ], 'dumps');
$node->command_ok([ qw(pg_restore --exit-on-error -d postgres), $dump ], 'restores');
is( sql('postgres', qq{
		INSERT INTO x.opportunity VALUES (1, 10, true); CALL hierroll.run_definition('x.won'); $totals}),
	'99.00|99.00',
	'keeps its owner, its mapping and the right to refill its dataset');

SKIP:
{
	skip 'pg_cron is not installed', 2 unless has_cron($node);
	preload_cron($node);
	$node->safe_psql('postgres', 'CREATE EXTENSION pg_cron; GRANT USAGE ON SCHEMA cron TO analyst');
	sql('postgres', q{CALL hierroll.schedule('x.won', '@reboot', '{"Commission": 0.5}')});
	$node->restart;
	ok($node->poll_query_until('postgres', $totals, '55.00|55.00'), 'runs on schedule with its variables');
	is(sql('postgres', q{CALL hierroll.drop_definition('x.won'); SELECT count(*) FROM cron.job}),
		'0', 'takes its job with it');
}

done_testing();
