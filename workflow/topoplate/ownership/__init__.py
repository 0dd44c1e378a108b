"""Which files in the results directory topoplate wrote, and therefore may replace, move or remove."""
