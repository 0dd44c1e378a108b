"""Figures, and the report that holds them."""
