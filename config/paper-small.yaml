# The experiments of config/paper.yaml on fewer and smaller simulated images: under 30 minutes on 2 cores.
# It shows that every table and figure is made. Its numbers say nothing about real cells.
results: results/paper-small

simulate: {plates: 3, wells_per_type: 8, fields: 3, size: 192, lines: [803, 803, 808]}

# With so few wells, a random fifth could miss a cell type.
split: {test: {plate: simulated_3}, validation_share: 0.15}

truth:
  rule: fixed_level

experiments:
  brightfield: false

  # The stacked stains to four organelles.
  organelles_unet: &organelles
    input: rgb
    target: organelles
    tiling: resize
    size: 96
    network: original_unet
    loss: cross_entropy
    optimiser: sgd
    learning_rate: 0.01
    decay: none
    epochs: 6
    batch: 4
    preprocessing: standardise
    augment: false
    register: false
    flips: false
    keep: last
    per: cell_type
    max_fields: 12
    max_validation_fields: 3
    max_test_fields: 12
  organelles_fcn_50: {<<: *organelles, network: fcn, encoder: resnet50}
  organelles_fcn_101: {<<: *organelles, network: fcn, encoder: resnet101}
  organelles_deeplab_50: {<<: *organelles, network: deeplabv3, encoder: resnet50}
  organelles_deeplab_101: {<<: *organelles, network: deeplabv3, encoder: resnet101}
  organelles_transfer:
    <<: *organelles
    width: 16 # from here on the U-Net has a quarter of its width, and so time to learn
    train_on: {cell_type: astrocyte, line: 803}
    max_fields: 60
    decay: cosine_by_epoch
    epochs: 40

  # Brightfield to nuclei.
  nuclei_resized: &resized
    <<: *organelles
    input: brightfield
    target: nuclei
    width: 16
    train_on: {cell_type: astrocyte}
    max_fields: 60
    decay: cosine_by_epoch
    epochs: 60
  nuclei_top_5: {<<: *resized, truth: brightest_5_percent}
  nuclei_folded: &folded {<<: *resized, truth: brightest_5_percent, tiling: fold, max_fields: 30, epochs: 25}
  nuclei_all_types: {<<: *folded, train_on: {}, max_fields: 10}

classify:
  label: cell_type
  epochs: 30
  features: [resize_silhouette, resize_signature, contour_silhouette, contour_signature, giotto]
  classifiers: [svm, xgboost, lightgbm, tda_cnn, image_cnn]

paper:
  plates:
    table_1:
      title: Stains and channels
      kind: stains
      names: {mitochondria: MitoTracker, er: Concanavalin A, actin: Phalloidin, nuclei: Hoechst 33342}
    table_2:
      title: Five networks on the organelles
      kind: last_losses
      experiments:
        [organelles_fcn_50, organelles_fcn_101, organelles_deeplab_50, organelles_deeplab_101, organelles_unet]
    table_3: {title: "Nuclei from brightfield, trained on astrocytes", kind: ious_by_type, experiment: nuclei_folded}
    table_4: {title: "Nuclei from brightfield, trained on all types", kind: ious_by_type, experiment: nuclei_all_types}
    table_5:
      title: Four topological transformers
      kind: accuracies
      features: [resize_silhouette, resize_signature, contour_silhouette, contour_signature]
      classifiers: [svm, xgboost, lightgbm]
    table_6:
      title: CNNs on the transformers and on the images
      kind: accuracies
      features: &all [resize_silhouette, resize_signature, contour_silhouette, contour_signature, images]
      classifiers: [tda_cnn, image_cnn]
    table_times:
      title: The time that each method takes
      kind: times
      features: *all
      classifiers: [svm, xgboost, lightgbm, tda_cnn, image_cnn]
    figure_9: {title: Rips and Čech complexes, kind: complexes, points: &points [[0, 0], [1, 2], [3, 0]]}
    figure_10: {title: A barcode, kind: barcode, points: *points}
    figure_11: {title: A disc and an annulus, kind: ring_diagrams, inner_radii: [0, 0.5], count: 200}
    figure_12: {title: Their landscapes and silhouettes, kind: ring_landscapes, inner_radii: [0, 0.5], count: 200}
    figure_13: {title: The five channels, kind: channels, where: {cell_type: microglia, line: 803}}
    figure_14: {title: Inputs and truths, kind: inputs_and_truths, experiment: organelles_unet}
    figure_15: {title: The U-Net learns the organelles, kind: losses, experiments: [organelles_unet]}
    figure_16: {title: Its predictions, kind: predictions_by_type, experiment: organelles_unet}
    figure_17:
      title: FCN and DeepLabv3 learn the organelles
      kind: losses
      experiments: [organelles_fcn_50, organelles_fcn_101, organelles_deeplab_50, organelles_deeplab_101]
    figure_18: {title: From astrocytes to the other types, kind: losses_by_type, experiment: organelles_transfer}
    figure_19: {title: Nuclei from resized brightfield, kind: ious, experiment: nuclei_resized, where: {cell_type: astrocyte}}
    figure_20:
      title: How IoU is counted
      kind: iou_example
      truth: ["00000", "11100", "11100", "11100", "00000"]
      prediction: ["00000", "01110", "01110", "01110", "00000"]
    figure_21: {title: With the brightest 5% as truth, kind: ious, experiment: nuclei_top_5, where: {cell_type: astrocyte}}
    figure_22: {title: With folded images, kind: ious, experiment: nuclei_folded, where: {cell_type: astrocyte}}
    figure_23: {title: The two point clouds, kind: point_clouds, where: {cell_type: astrocyte}}
