\set ECHO none
-- Sets :dir to the test's own empty folder, and makes the default warehouse "oh" at :lake.
\getenv dir OH_TEST_DIR
\set lake 'file://' :dir '/lake'
SELECT oh_create_warehouse('oh', :'lake') \g /dev/null
\set ECHO all
