# The demo of the spots study: SPECHT's simulation. docs/spots.md is its page.
results: results/spots-demo

spots:
  # For your own images, replace this line with  images: images.csv
  simulate: {images: 4}
  label: condition
  reference: control
  noise: background
  batch: day # a model for each, joined by Dempster's rule
