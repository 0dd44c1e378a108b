"""The cell cycle, read from time-lapse nuclei."""
