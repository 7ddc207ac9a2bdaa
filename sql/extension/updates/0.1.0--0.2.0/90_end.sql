DROP PROCEDURE hierroll.append_arguments;

