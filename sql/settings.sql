-- The settings, their defaults, and who may change them.
LOAD 'hierroll';
SELECT name, boot_val, unit FROM pg_settings WHERE name LIKE 'hierroll.%' ORDER BY name;

-- Anyone lowers the memory limit, and only a superuser raises it.
CREATE ROLE regress_settings_user;
SET ROLE regress_settings_user;
SET hierroll.max_memory = '1MB';
SET hierroll.max_memory = '4GB';
SET hierroll.max_memory = '5GB';
RESET ROLE;
SET hierroll.max_memory = '5GB';
SHOW hierroll.max_memory;
DROP ROLE regress_settings_user;
