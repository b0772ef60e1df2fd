"""Features, style and outliers of recordings: functions on arrays that know no files or screens."""
