# The demo of the phases study: simulated movies with known tracks and phases. docs/phases.md is its page.
results: results/phases-demo

phases:
  # For your own nuclei, replace this line with  movies: movies.csv  and  labels: labels.csv
  simulate: {movies: 4, frames: 40}
  minutes_per_frame: 5

# The table and figures of Wang et al. (2015), under its numbers.
paper:
  phases:
    figure_2: {kind: by_descriptor, title: Each descriptor with and without the coding}
    figure_3: {kind: by_measure, title: Each measure with and without the coding}
    figure_4: {kind: by_coding, title: The descriptors compared}
    table_1:
      kind: error_rates
      title: Error rates
      published: {l1: 12.02, supervised: 7.93, reweighted_l1: 9.71, topographic: 7.21}
