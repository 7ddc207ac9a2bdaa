CALL hierroll.append_arguments('hierroll.rollup', 'unplaced text DEFAULT NULL');
CALL hierroll.append_arguments('hierroll.rollup_as', 'unplaced text DEFAULT NULL');

