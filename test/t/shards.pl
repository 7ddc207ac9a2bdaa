# Facts on two other servers: the answer is the local one, and groups cross the network, not facts.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my ($home, @shards) = map { start_server($_, settings => "log_statement = all\njit = off") } qw(home shard0 shard1);
my $columns = 'id int, account int, partner int, amount numeric(12, 2), region text, accounts int[], sold timestamptz, due date';

$_->safe_psql('postgres', "CREATE TABLE sale ($columns)") for @shards;

sub sql
{
	return $home->safe_psql('postgres', shift);
}

sql(qq{
	CREATE EXTENSION hierroll;
	CREATE EXTENSION postgres_fdw;
	CREATE TABLE account (id int PRIMARY KEY, parent int REFERENCES account, share numeric);
	INSERT INTO account SELECT i, nullif(i / 2, 0), i % 3 - 0.5 FROM generate_series(1, 15) i;
	CREATE TABLE local_sale ($columns);
	INSERT INTO local_sale
	SELECT i, 1 + i % 16, CASE WHEN i % 3 = 0 THEN 1 + i % 7 END, nullif(i % 101, 0) / 4.0, (ARRAY['east', 'west'])[i % 5],
	       (ARRAY[i % 17, nullif(i % 5, 0), i % 3])[:i % 4], to_timestamp(i * 1000.25), CASE WHEN i % 4001 = 1 THEN 'infinity' ELSE date '1960-01-01' + i END
	FROM generate_series(0, 8999) i;
	CREATE TABLE sale ($columns) PARTITION BY RANGE (id);
	CREATE TABLE sale_here PARTITION OF sale DEFAULT;});
for my $n (0, 1)
{
	my ($host, $port, $low, $high) = ($shards[$n]->host, $shards[$n]->port, $n * 4000, $n * 4000 + 4000);
	sql(qq{
		CREATE SERVER shard$n FOREIGN DATA WRAPPER postgres_fdw
		    OPTIONS (host '$host', port '$port', dbname 'postgres', batch_size '1000');
		CREATE USER MAPPING FOR PUBLIC SERVER shard$n OPTIONS (user '@{[ sql('SELECT current_user') ]}', password_required 'false');
		CREATE FOREIGN TABLE sale$n PARTITION OF sale FOR VALUES FROM ($low) TO ($high) SERVER shard$n OPTIONS (table_name 'sale');});
}
sql('INSERT INTO sale TABLE local_sale');

sub rollup
{
	my ($facts, $arguments) = @_;
	return "SELECT * FROM hierroll.rollup('account', '$facts', $arguments) ORDER BY node_id, group_values";
}

# Runs the SQL, and returns its output and the queries that each shard was sent.
sub watched
{
	my $query = shift;
	my @offsets = map { -s $_->logfile } @shards;
	my $output = sql($query);
	return $output, map { join "\n", slurp_file($shards[$_]->logfile, $offsets[$_]) =~ /(SELECT .*)/g } 0, 1;
}

sub check_grouped_remotely
{
	my $arguments = shift;
	my ($output, @sent) = watched(rollup('sale', $arguments));
	is($output, sql(rollup('local_sale', $arguments)), "the local answer for $arguments");
	like($_, qr/\ASELECT [^\n]* GROUP BY [^\n]*\z/, 'a shard is asked once, for groups') for @sent;
	return;
}

sql(q{CALL hierroll.create_hierarchy('h', 'account');
	  CALL hierroll.add_measure('h', 'far', 'sale', 'amount', 'account', group_by => 'region', target => 'far');
	  CALL hierroll.add_measure('h', 'near', 'local_sale', 'amount', 'account', group_by => 'region', target => 'near')});
my ($buckets, @asked) = watched(q{SELECT * FROM hierroll.reconcile('h', 'far', '{east}')});
is($buckets, sql(q{SELECT * FROM hierroll.reconcile('h', 'near', '{east}')}), 'reconcile counts the facts in each group');
like($_, qr/'east'.* GROUP BY /, 'and a shard sends groups') for @asked;
is(sql(q{SELECT count(*), sum(value) FROM hierroll.unplaced('h', 'far')}),
	sql('SELECT count(*), sum(amount) FROM local_sale WHERE account = 16'), 'unplaced lists the facts of all shards');
sql(q{CALL hierroll.drop_hierarchy('h')});

check_grouped_remotely("'amount', 'account, partner', aggregate => '$_'") for qw(sum count min max avg count_distinct);
check_grouped_remotely("links => 'account', aggregate => 'count', group_by => 'region'");
check_grouped_remotely("'id', 'account', weight => 'share', fact_filter => 'amount > 3'");
check_grouped_remotely("'amount', 'accounts, partner'");
check_grouped_remotely("'sold', 'accounts', aggregate => 'min'");
check_grouped_remotely("'due', 'account', aggregate => 'max'");
check_grouped_remotely("'amount', 'account', counterparty => 'partner'");
check_grouped_remotely("'amount', 'account, partner', fact_time => 'due', every => 'year', over_time => 'running', through => '1980-01-01'");
sql('ANALYZE sale, sale0, sale1');
check_grouped_remotely("'amount / 3', 'account, partner', aggregate => 'avg', group_by => 'region'");

my ($output, @sent) = watched(rollup('sale0', "'amount', 'account'"));
is($output, sql(rollup('local_sale', "'amount', 'account', fact_filter => 'id < 4000'")), 'one foreign table');
like($sent[0], qr/GROUP BY/, 'is asked for groups');

for my $arguments ("'amount', 'account', fact_id => 'id'", "'length(fact::text)', 'account'", "'amount', 'account', fact_filter => 'random() < 2'")
{
	is(sql(rollup('sale', $arguments)), sql(rollup('local_sale', $arguments)), "what cannot be sent is still right: $arguments");
}

# A whole row is the parent's, whatever a child table adds to it.
sql(q{CREATE TABLE payment (account int);
	CREATE FOREIGN TABLE payment0 (amount numeric) INHERITS (payment) SERVER shard0 OPTIONS (table_name 'sale')});
is( sql("SELECT max(total_value) FROM hierroll.rollup('account', 'payment', '(SELECT count(*) FROM jsonb_each(to_jsonb(fact)))', 'account', aggregate => 'max')"),
	1, 'a whole row in a subquery has the columns of the table that was named');

like(sql("BEGIN; SET constraint_exclusion = off; @{[ rollup('sale', q{'amount', 'account'}) ]}; SHOW constraint_exclusion"),
	qr/\noff\z/, 'settings are left as they were');

# Asking partitions by name must neither get round the parent's rights and policies nor need more.
my $total = "SET ROLE reader; SELECT total_value FROM hierroll.rollup('account', 'sale', 'amount', 'account') WHERE node_id = '1'";
sql('CREATE ROLE reader; GRANT SELECT ON account, sale0, sale1, sale_here TO reader');
$home->psql('postgres', $total, stderr => \my $error);
like($error, qr/permission denied for table sale\b/, 'rights on the partitions are not enough');
sql('GRANT SELECT ON sale TO reader; ALTER TABLE sale ENABLE ROW LEVEL SECURITY; CREATE POLICY east ON sale USING (region = \'east\')');
is(sql($total), sql("SELECT sum(amount) FROM local_sale WHERE account <= 15 AND region = 'east'"), "the parent's policy holds");
sql('ALTER TABLE sale DISABLE ROW LEVEL SECURITY; REVOKE SELECT ON sale0 FROM reader');
is(sql($total), sql('SELECT sum(amount) FROM local_sale WHERE account <= 15'), 'a right on the parent is enough');

# A shard that is down.
my $summary = 'SELECT * FROM sales_summary ORDER BY 1';
sql("CALL hierroll.create_hierarchy('sales', 'account'); CALL hierroll.add_measure('sales', 'amount', 'sale', 'amount', 'account')");
(undef, @sent) = watched("CALL hierroll.refresh('sales')");
like($_, qr/GROUP BY/, 'a refresh asks for groups too') for @sent;
my $before = sql($summary);
sql('UPDATE sale_here SET amount = 1');
$shards[1]->stop;
$home->psql('postgres', "CALL hierroll.refresh('sales')", stderr => \$error);
like($error, qr/could not connect to server "shard1"/, 'a refresh fails without a shard');
is(sql($summary), $before, 'and leaves the summary whole');
is(sql(rollup('sale', "'amount', 'account', fact_filter => 'id < 100'")),
	sql(rollup('local_sale', "'amount', 'account', fact_filter => 'id < 100'")), 'a filter that rules the shard out does not need it');

# A stand-in for Citus's catalog shows that its tables are recognised and sent a plain GROUP BY.
my $arguments = "'amount', 'account, partner', aggregate => 'avg'";
my $expected = sql(rollup('local_sale', $arguments));
sql("SET allow_system_table_mods = on; CREATE TABLE pg_catalog.pg_dist_partition AS SELECT 'local_sale'::regclass AS logicalrelid");
my $offset = -s $home->logfile;
is(sql("LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0; SET auto_explain.log_nested_statements = on; " . rollup('local_sale', $arguments)),
	$expected, 'a distributed table gives the same answer');
like(slurp_file($home->logfile, $offset), qr/Query Text: SELECT .* FROM public.local_sale fact GROUP BY 1, 2\n/, 'by one GROUP BY');

done_testing();
