# A subscriber rolls up the tables of a server that lacks hierroll. Nothing is calculated from a
# table whose first copy has not ended. A disabled subscription holds its tables in that state.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server refreshed);
use Test::More;

my $managed = start_server('managed', allows_streaming => 'logical');
my $own = start_server('own', settings => 'wal_retrieve_retry_interval = 10ms');
my $connection = $managed->connstr('postgres');

sub there { return $managed->safe_psql('postgres', shift) }
sub here { return $own->safe_psql('postgres', shift) }

sub refuses
{
	my ($sql, $table, $name) = @_;
	$own->psql('postgres', "\\set VERBOSITY verbose\n$sql", stderr => \my $messages);
	return like($messages, qr/55000: a subscription has not finished its first copy of table "$table".*HINT: .*srsubstate/s, $name);
}

my $ready = q{SELECT every(srsubstate = 'r') FROM pg_subscription_rel};

$_->safe_psql(
	'postgres', q{
	CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
	CREATE INDEX ON node (parent);
	CREATE TABLE fact (id int PRIMARY KEY, node int REFERENCES node, amount int) PARTITION BY RANGE (id);
	CREATE TABLE fact_old PARTITION OF fact FOR VALUES FROM (0) TO (100);
	CREATE TABLE edge (child int, parent int);
	CREATE TABLE opportunity (account_id int, amount numeric, is_won boolean) PARTITION BY LIST (is_won);
	CREATE TABLE won PARTITION OF opportunity DEFAULT;
}) for $managed, $own;
there(q{
	INSERT INTO node VALUES (1, NULL), (2, 1);
	INSERT INTO fact VALUES (1, 1, 5), (2, 2, 10);
	INSERT INTO edge VALUES (2, 1);
	INSERT INTO opportunity VALUES (2, 100, true);
	CREATE PUBLICATION leaves FOR TABLE node, fact, edge;
	CREATE PUBLICATION roots FOR TABLE opportunity WITH (publish_via_partition_root);
});

# The subscription comes first, and defining things need not wait for it.
here(qq{
	CREATE SUBSCRIPTION sources CONNECTION \$\$$connection\$\$ PUBLICATION leaves, roots WITH (enabled = false);
} . q{
	CREATE EXTENSION hierroll;
	CALL hierroll.create_hierarchy('org', 'node');
	CALL hierroll.add_measure('org', 'sum', 'fact', 'amount');
	CALL hierroll.track_changes('org');

	CREATE TABLE account (id int PRIMARY KEY, parent int REFERENCES account, won_amount numeric);
	INSERT INTO account VALUES (1, NULL), (2, 1);
	CREATE VIEW fact_view AS TABLE fact;
	CALL hierroll.create_hierarchy('by_edges', 'account', 'id', edges => 'edge', edge_child => 'child', edge_parent => 'parent');
	CALL hierroll.create_hierarchy('by_view', 'account');
	CALL hierroll.add_measure('by_view', 'm', 'fact_view', 'amount', 'node');
	CALL hierroll.create_hierarchy('by_leaf', 'account');
	CALL hierroll.add_measure('by_leaf', 'm', 'won', 'amount', 'account_id');
	CALL hierroll.create_hierarchy('by_subquery', 'account');
	CALL hierroll.add_measure('by_subquery', 'm', 'account', '1', 'id', fact_filter => 'id IN (SELECT child FROM edge)');
	CALL hierroll.create_hierarchy('local', 'account');

	\set document `cat examples/won_by_account.batchCalcJobDefinition-meta.xml`
	CALL hierroll.import_definition('won', :'document');

	CREATE SCHEMA copy;
	CREATE TABLE copy.node (id int PRIMARY KEY);
	CREATE TABLE copy.account (id int PRIMARY KEY);
	CALL hierroll.create_pipeline('nodes', 'public', 'copy');
	CALL hierroll.add_object('nodes', 'node', 'id');
	CALL hierroll.build_pipeline('nodes');
	CALL hierroll.create_pipeline('children', 'public', 'copy');
	CALL hierroll.add_object('children', 'account', 'id', criteria => 'id IN (SELECT child FROM edge)');
	CALL hierroll.build_pipeline('children');
});

my @calls = (
	[ q{CALL hierroll.refresh('org')}, 'node' ],
	[ q{CALL hierroll.refresh('org', full_refresh => true)}, 'node' ],
	[ q{CALL hierroll.refresh('by_edges')}, 'edge' ],
	[ q{CALL hierroll.refresh('by_view')}, 'fact_old' ],
	[ q{CALL hierroll.refresh('by_leaf')}, 'opportunity' ],
	[ q{CALL hierroll.refresh('by_subquery')}, 'edge' ],
	[ q{SELECT hierroll.verify('org')}, 'node' ],
	[ q{SELECT hierroll.live_total('by_view', 'm', 1)}, 'fact_old' ],
	[ q{SELECT hierroll.reconcile('by_view', 'm')}, 'fact_old' ],
	[ q{SELECT hierroll.flatten('node')}, 'node' ],
	[ q{SELECT hierroll.flatten('node', root => '1')}, 'node' ],
	[ q{SELECT hierroll.ancestry('node', descendant => '2')}, 'node' ],
	[ q{SELECT hierroll.rollup('account', 'fact', 'amount', 'node')}, 'fact(_old)?' ],
	[ q{SELECT hierroll.rollup('account', 'fact', 'amount', 'node', root => '2')}, 'fact(_old)?' ],
	[ q{SELECT hierroll.preview('won', 'By_Account')}, 'opportunity' ],
	[ q{CALL hierroll.run_definition('won')}, 'opportunity' ],
	[ q{CALL hierroll.run_pipeline('nodes')}, 'node' ],
	[ q{CALL hierroll.run_pipeline('children')}, 'edge' ]);
refuses(@$_, "refused: $_->[0]") for @calls;
is(here(q{CALL hierroll.refresh('local'); SELECT count(*) FROM local_node}), 2, 'other tables can be read meanwhile');
my $problem = q{SELECT problem FROM hierroll.health WHERE name = 'org'};
is(here($problem), 'It cannot be refreshed: a subscription has not finished its first copy of table "node".', 'health says so');

# The copy ends after this transaction's snapshot, under which the tables are still empty.
refuses(
	qq{
	BEGIN ISOLATION LEVEL REPEATABLE READ;
	SELECT;
	\\! psql -Xq -d "@{[ $own->connstr('postgres') ]}" -c 'ALTER SUBSCRIPTION sources ENABLE' -c "DO 'BEGIN FOR i IN 1..9000 LOOP EXIT WHEN (@{[ $ready =~ s/'/''/gr ]}); PERFORM pg_sleep(0.02); END LOOP; END'"
	CALL hierroll.refresh('org');
}, 'node', 'a snapshot from before the end of the copy is refused');
is(here($ready), 't', 'although the copy had ended');

is(refreshed($own), 'full|15|0', 'the refresh after the copy');
is(here($problem), '', 'health has no complaint');
is($own->psql('postgres', join ';', map { $_->[0] } @calls), 0, 'the other calls work too');

there('INSERT INTO fact VALUES (3, 2, 100); UPDATE fact SET amount = 6 WHERE id = 1');
$managed->wait_for_catchup('sources');
is(refreshed($own), 'incremental|116|0', 'replicated changes are refreshed incrementally');

# REFRESH PUBLICATION needs an enabled subscription, so the want of a worker holds this copy back.
my $partition = 'CREATE TABLE fact_new PARTITION OF fact FOR VALUES FROM (100) TO (200)';
$own->append_conf('postgresql.conf', 'max_sync_workers_per_subscription = 0');
$own->restart;
here($partition);
is(refreshed($own) =~ s/^\w+//r, '|116|0', 'a new partition that is not subscribed yet');
there("BEGIN; $partition; INSERT INTO fact VALUES (100, 2, 1000); COMMIT");
here('ALTER SUBSCRIPTION sources REFRESH PUBLICATION');
refuses(q{CALL hierroll.refresh('org')}, 'fact_new', 'an incremental refresh waits for a new partition');
refuses(q{SELECT hierroll.live_total('org', 'sum', 1)}, 'fact_new', 'so does a live total from the log');
like(here($problem), qr/first copy of table "fact_new"/, 'health names the partition');
is(here('SELECT total_value FROM org_summary WHERE node_id = 1'), 116, 'the last totals stay');

$own->append_conf('postgresql.conf', 'max_sync_workers_per_subscription = 2');
$own->reload;
$own->poll_query_until('postgres', $ready) or die 'the first copy did not end';
is(refreshed($own), 'incremental|1116|0', 'the new partition counts once it is copied');

done_testing();
