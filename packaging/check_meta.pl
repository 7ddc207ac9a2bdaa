# perl check_meta.pl VERSION: checks the META.json of the current directory against version 1.0.0
# of the PGXN Meta Spec, and against the files beside it. A key that has no rule here is an error.
use strict;
use warnings;
use JSON::PP qw(decode_json);

my $version = shift;
my $meta = decode_json(do { local (@ARGV, $/) = 'META.json'; <> });
my $control = do { local (@ARGV, $/) = 'hierroll.control'; <> };
my $changelog = do { local (@ARGV, $/) = 'debian/changelog'; <> };
my $compat = do { local (@ARGV, $/) = 'src/pg/compat.h'; <> };
my $semantic = qr/(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)/;
my $this_version = qr/\A(?=$semantic\z)\Q$version\E\z/;

# A version range is a list of comparisons that must all hold. Ours must be the one that compiles.
my ($oldest, $too_new) = $compat =~ /^#if PG_VERSION_NUM < (\d+)0000 \|\| PG_VERSION_NUM >= (\d+)0000$/m
  or die "src/pg/compat.h states no range of versions\n";
my $server_range = qr/\A>= $oldest\.0\.0, < $too_new\.0\.0\z/;

# A key that ends in "?" may be left out.
my $rules = {
	name => qr/\Ahierroll\z/,
	abstract => qr/\S/,
	'description?' => qr/\S/,
	version => $this_version,
	maintainer => qr/\A[^<>]+ <[^<>@]+@[^<>@]+>\z/,
	license => qr/\Apostgresql\z/,
	'release_status?' => qr/\A(?:stable|testing|unstable)\z/,
	provides => { hierroll => { file => sub { -f $_[0] }, 'docfile?' => sub { -f $_[0] }, version => $this_version } },
	'prereqs?' => { runtime => { requires => { PostgreSQL => $server_range } } },
	'tags?' => [qr{\A[^/\\[:cntrl:]]{2,255}\z}],
	'meta-spec' => { version => qr/\A1\.0\.0\z/ } };

sub faults
{
	my ($path, $value, $rule) = @_;
	my $shape = ref($rule) =~ /HASH|ARRAY/ ? ref $rule : '';

	return "$path is missing" unless defined $value;
	return "$path has the wrong shape" if ref $value ne $shape;
	return map { faults($path, $_, $rule->[0]) } @$value if $shape eq 'ARRAY';
	if ($shape eq 'HASH')
	{
		return map({ "$path/$_ is unknown" } grep { !$rule->{$_} && !$rule->{"$_?"} } sort keys %$value),
		  map { /(.*?)(\??)\z/ && ($2 && !exists $value->{$1} ? () : faults("$path/$1", $value->{$1}, $rule->{$_})) }
		  sort keys %$rule;
	}
	return (ref $rule eq 'CODE' ? $rule->($value) : $value =~ $rule) ? () : "$path cannot be \"$value\"";
}

my @faults = faults('META.json', $meta, $rules);
push @faults, "hierroll.control is not at version $version" if $control !~ /^default_version = '\Q$version\E'$/m;
push @faults, "debian/changelog is not at version $version" if $changelog !~ /\Ahierroll \(\Q$version\E-/;
die map { "$_\n" } @faults if @faults;
