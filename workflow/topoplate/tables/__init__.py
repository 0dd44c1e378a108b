"""The one reader for tables that people write."""
