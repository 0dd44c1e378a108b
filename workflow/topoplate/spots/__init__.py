"""The objects that set one condition apart, after SPECHT."""
