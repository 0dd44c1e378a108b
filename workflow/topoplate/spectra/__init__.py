"""Grading tissue from Raman spectra."""
