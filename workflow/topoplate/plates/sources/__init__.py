"""Each way of saying which image is which. All of them give a listing with the same columns."""
