-- Without preloading there are no counters.
SELECT * FROM oh_stat;
SELECT oh_stat_reset();
