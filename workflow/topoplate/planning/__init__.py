"""What will run: worked out from names and sizes of files, before any job starts."""
