CALL hierroll.append_arguments('hierroll.create_pipeline', 'new_settings boolean DEFAULT false');

