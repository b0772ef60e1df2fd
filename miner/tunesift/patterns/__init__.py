"""Pattern search and statistics: functions on arrays that know no files or screens."""
