"""The columns that identify a field."""

PLACES = ["plate", "well", "field", "timepoint"]  # as users know it
FIELD = ["plate_id", "key"]  # as our files know it
