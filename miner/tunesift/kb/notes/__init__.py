"""Notes, phrases and occurrences as resources, built from the stored columns when needed."""
