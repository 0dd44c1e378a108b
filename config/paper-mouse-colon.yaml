# The tables and figures of Conti et al. (2023), on the spectra of config/mouse-colon.yaml.
results: results/paper-mouse-colon

spectra:
  table: data/mouse_colon.csv.gz
  include: {sample_type: [preparation]}
  test: {sample_type: [biopsy]}
  classes: &tumour_or_not {normal: [normal], tumour: [adenoma, carcinoma]}
  grid: small # paper, for its whole grid

paper:
  spectra:
    table_1: {kind: best_per_fold, title: "Four labels, ten folds", folds: 10}
    table_2: {kind: best_method, title: "Four labels, ten folds", folds: 10}
    table_3: {kind: best_per_fold, title: Four labels}
    table_4: {kind: best_method, title: Four labels}
    table_5:
      kind: best_per_fold
      title: Three labels
      classes: &three {normal: [normal], hyperplasia: [hyperplasia], tumour: [adenoma, carcinoma]}
    table_6: {kind: best_method, title: Three labels, classes: *three}
    table_7: {kind: best_per_fold, title: Normal against tumour, classes: *tumour_or_not}
    table_8: {kind: best_method, title: Normal against tumour, classes: *tumour_or_not}
    table_9:
      kind: best_per_fold
      title: Low against high grades
      classes: &low_or_high {low: [normal, hyperplasia], high: [adenoma, carcinoma]}
    table_10: {kind: best_method, title: Low against high grades, classes: *low_or_high}
    table_11:
      kind: without_topology
      title: Without topology
      groupings: {four: {}, three: *three, normal or tumour: *tumour_or_not, low or high: *low_or_high}
    table_12: {kind: clusters, title: "Clusters, four labels"}
    table_13: {kind: clusters, title: "Clusters, three labels", classes: *three}
    table_14: {kind: clusters, title: "Clusters, normal against tumour", classes: *tumour_or_not}
    table_15: {kind: clusters, title: "Clusters, low against high grades", classes: *low_or_high}
    table_16: {kind: fixed_split, title: "Augmented, on a fixed split", classes: *three, test_subjects: [M10, M13, M16, M23, M26, M29, M32, M35, M38, M41, M48, M51, M54, M57, M60, M8]}
    table_17: {kind: fixed_split, title: Both data sets augmented, classes: *three, augment_test: true}
    figure_2: {kind: examples, title: A spectrum of each label}
    figure_3: {kind: all_spectra, title: Both data sets}
    figure_6: {kind: pipeline, title: From a spectrum to vectors}
    figure_7: {kind: confusion, title: "The second data set, normal against tumour", classes: *tumour_or_not}
    figure_8: {kind: confusion, title: "The second data set, four labels"}
