"""From raw screening plates to nuclei, their topology, and classifier benchmarks."""

__version__ = "0.5.0"
