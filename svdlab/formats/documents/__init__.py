"""Documents as people have them: files, folders and zips, tables and JSON Lines, and queries with their judgements."""
