"""Files to fields: names, tables, pixels and illumination."""
