"""A screen's nuclei from either source, and how far those from brightfield can be trusted."""
