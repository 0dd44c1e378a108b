"""Networks that learn the truth, and their scores."""
