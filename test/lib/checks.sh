# shellcheck shell=bash
# Counts the checks of a test script.
passed=0 failed=0

# check LABEL EXPECTED ACTUAL
check() {
	if [ "$2" = "$3" ]; then
		echo "ok: $1"
		passed=$((passed + 1))
	else
		printf 'FAILED: %s\nexpected:\n%s\ngot:\n%s\n' "$@"
		failed=$((failed + 1))
	fi
}

print_totals() {
	echo "$passed passed, $failed failed"
	[ $failed = 0 ]
}
