# perl check_sources.pl FILE...: checks that each file opens with a comment, that a header's include
# guard follows from its path, and that no two .c files or C types share a name.
use strict;
use warnings;
use File::Basename qw(basename);

my (@faults, %files_named, %types_named);

# A script's first line, and what it tells shellcheck, do not count as its comment.
sub opens_with_comment
{
	my ($path, $text) = @_;

	return $text =~ m{\A/\*} if $path =~ /\.[ch]\z/;
	return $text =~ /\A(?:#!.*\n|# shellcheck .*\n)*+# \S/;
}

# The names that the code gives a meaning. "typedef struct A A" gives none, since the struct does.
sub defined_types
{
	my ($code) = @_;
	my @names = $code =~ /\b(?:struct|union|enum)\s+(\w+)\s*\{/g;

	$code =~ s/__attribute__(\((?:[^()]|(?1))*\))//g;
	while ($code =~ /\btypedef\s+((?:[^;{}]|(\{(?:[^{}]|(?2))*\}))*);/g)
	{
		my $declaration = $1 =~ s/\{.*\}|\[.*?\]/ /gsr;
		my ($name) = $declaration =~ /(\w+)\)?\s*(?:\(\s*[^*\s].*)?\s*\z/s;

		push @names, $name if $declaration !~ /\A(?:struct|union|enum)\s+$name\s+$name\z/;
	}
	return @names;
}

for my $path (@ARGV)
{
	my $text = do { local (@ARGV, $/) = $path; <> } // '';

	push @faults, "$path does not open with a comment" unless opens_with_comment($path, $text);
	next if $path !~ /\.[ch]\z/;

	my $code = $text =~ s{/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'}{ }gsr;

	push @{ $files_named{ basename $path } }, $path if $path =~ /\.c\z/;
	push @{ $types_named{$_} }, $path for defined_types($code);
	if ($path =~ m{\Asrc/(.*\.h)\z})
	{
		my $guard = 'HIERROLL_' . uc($1) =~ s/\W/_/gr;

		push @faults, "$path is not guarded by $guard"
		  if $code !~ /\A\s*#ifndef $guard\n#define $guard\n.*#endif\s*\z/s;
	}
}

for my $named (\%files_named, \%types_named)
{
	push @faults, map { "$_ names more than one thing: @{ $named->{$_} }" } grep { @{ $named->{$_} } > 1 } sort keys %$named;
}
die map { "$_\n" } @faults if @faults;
