# The demo: simulated plates, through the same rules as real ones. config/README.md explains every key.
results: results/demo

# For your own plates, replace this section with:
#   plates:
#     images: data/plates
#     layout: data/plate_map.csv
simulate:
  plates: 2
  wells_per_type: 5
  fields: 3

classify:
  label: cell_type

# Neurons stand in for the untreated wells of a screen.
effects:
  control: {cell_type: [neuron]}

# Short, so that the demo is quick. Remove it for real plates.
experiments:
  brightfield: {steps: 600}
