"""Ground truth from stains."""
