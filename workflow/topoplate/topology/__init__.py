"""Nuclei to persistence diagrams, and diagrams to vectors."""
