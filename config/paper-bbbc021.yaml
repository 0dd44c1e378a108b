# The dissertation's Tables 5 and 6 on real data, to set beside config/bbbc021.yaml. docs/paper.md has the results.
# Data: Caie et al., Mol Cancer Ther 2010; Broad Bioimage Benchmark Collection; subset by pharmb.io.
# Copyright AstraZeneca; for evaluation only.
results: results/paper-bbbc021
public:
  name: bbbc021
  local_copy: ../shared/data # files that are not there are downloaded
truth:
  rule: fixed_level
classify:
  label: moa
  features: &transformers [resize_silhouette, resize_signature, contour_silhouette, contour_signature]
  classifiers: &classifiers [svm, xgboost, lightgbm, tda_cnn, image_cnn]

paper:
  plates:
    table_5:
      title: Four topological transformers
      kind: accuracies
      features: *transformers
      classifiers: [svm, xgboost, lightgbm]
    table_6:
      title: CNNs on the transformers and on the images
      kind: accuracies
      features: &all [resize_silhouette, resize_signature, contour_silhouette, contour_signature, images]
      classifiers: [tda_cnn, image_cnn]
    table_times: {title: The time that each method takes, kind: times, features: *all, classifiers: *classifiers}
    figure_23: {title: The two point clouds, kind: point_clouds}
