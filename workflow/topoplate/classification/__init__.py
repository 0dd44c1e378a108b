"""The one evaluator: features, labels and groups in, out-of-fold scores out."""
