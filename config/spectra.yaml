# The demo of the spectra study: simulated Raman spectra of four grades. docs/spectra.md is its page.
results: results/spectra-demo

spectra:
  # For your own spectra, replace these two lines with  table: spectra.csv  and remove the paper section.
  simulate: {subjects: 12, spectra: 12}
  test: {cohort: [second]}
  label: label
  subject: subject
  classes: &tumour_or_not {benign: [benign], malignant: [grade_1, grade_2, grade_3]}

# The tables and figures of Conti et al. (2023), under its numbers. Add  grid: paper  above for its whole grid.
paper:
  spectra:
    table_1: {kind: best_per_fold, title: "Four labels, ten folds", folds: 10}
    table_2: {kind: best_method, title: "Four labels, ten folds", folds: 10}
    table_3: {kind: best_per_fold, title: Four labels}
    table_4: {kind: best_method, title: Four labels}
    table_5:
      kind: best_per_fold
      title: Three labels
      classes: &three {benign: [benign], mild: [grade_1], severe: [grade_2, grade_3]}
    table_6: {kind: best_method, title: Three labels, classes: *three}
    table_7: {kind: best_per_fold, title: Benign against malignant, classes: *tumour_or_not}
    table_8: {kind: best_method, title: Benign against malignant, classes: *tumour_or_not}
    table_9:
      kind: best_per_fold
      title: Low against high grades
      classes: &low_or_high {low: [benign, grade_1], high: [grade_2, grade_3]}
    table_10: {kind: best_method, title: Low against high grades, classes: *low_or_high}
    table_11:
      kind: without_topology
      title: Without topology
      groupings: {four: {}, three: *three, benign or malignant: *tumour_or_not, low or high: *low_or_high}
    table_12: {kind: clusters, title: "Clusters, four labels"}
    table_13: {kind: clusters, title: "Clusters, three labels", classes: *three}
    table_14: {kind: clusters, title: "Clusters, benign against malignant", classes: *tumour_or_not}
    table_15: {kind: clusters, title: "Clusters, low against high grades", classes: *low_or_high}
    table_16: {kind: fixed_split, title: "Augmented, on a fixed split", classes: *three, test_subjects: [S01, S02, S03, S04]}
    table_17: {kind: fixed_split, title: Both data sets augmented, classes: *three, augment_test: true}
    figure_2: {kind: examples, title: A spectrum of each grade}
    figure_3: {kind: all_spectra, title: Both data sets}
    figure_6: {kind: pipeline, title: From a spectrum to vectors}
    figure_7: {kind: confusion, title: "The second data set, benign against malignant", classes: *tumour_or_not}
    figure_8: {kind: confusion, title: "The second data set, four labels"}
