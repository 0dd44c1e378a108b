# Every key, with its default. config/README.md explains them.
# "format: path" marks a value in which ~ is expanded. A title completes the sentence "... but must be".
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  path: &path {type: string, format: path, minLength: 1, title: a path}
  name: &name {type: string, minLength: 1, title: a name}
  names: &names {type: array, minItems: 1, items: *name, title: a name or a list of names}
  count: &count {type: integer, minimum: 1, title: a whole number above 0}
  count_or_auto: &count_or_auto
    {type: [integer, string], minimum: 1, pattern: ^auto$, default: auto, title: '"auto" or a whole number above 0'}
  size_or_auto: &size_or_auto
    {type: [number, string], exclusiveMinimum: 0, pattern: ^auto$, default: auto, title: '"auto" or a number above 0'}
  switch: &switch {type: boolean, title: true or false}
  share: &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, title: a number between 0 and 1}
  selection: &selection
    {type: object, additionalProperties: *names, title: "columns with their values, such as {plate: [p1]}"}
  folds: &folds
    {type: [integer, string], minimum: 2, pattern: ^leave-one-out$, default: 5,
     title: 'a whole number above 1, or "leave-one-out"'}
  classes: &classes
    {type: object, additionalProperties: *names, title: "classes with their labels, such as {ill: [g1, g2]}"}
  exhibit_names: &exhibit_names {pattern: "^(table|figure)_[A-Za-z0-9_]+$"}
  truth_rule: &truth_rule {type: string, enum: [adaptive, fixed_level, brightest_5_percent, outlines]}

type: object
properties:
  results: {<<: *path, pattern: "^[^{}<>]+$", default: results, title: a path without braces or angle brackets}
  seed: {type: integer, minimum: 0, maximum: 2147483647, default: 0, title: a whole number from 0 to 2147483647}
  gpus: {type: [integer, string], minimum: 0, maximum: 16, pattern: ^auto$, default: auto,
         title: '"auto" or a whole number from 0 to 16'}

  simulate:
    type: object
    properties:
      plates: {<<: *count, default: 2}
      wells_per_type: {type: integer, minimum: 1, maximum: 127, default: 5, title: a whole number from 1 to 127}
      fields: {<<: *count, default: 3}
      size: {type: integer, minimum: 64, maximum: 4096, default: 384, title: a whole number from 64 to 4096}
      lines: {<<: *names, minItems: 0, default: []}

  public:
    type: object
    required: [name]
    properties:
      name: {type: string, enum: [jump, bbbc021, bbbc039]}
      local_copy: *path
      origin: {type: string, pattern: "^https?://", default: "https://raw.githubusercontent.com", title: a web address}

  plates:
    type: object
    default: {}
    properties:
      images: *path
      layout: *path
      channels:
        type: object
        default: {}
        properties:
          nuclei: &one_channel {<<: *names, maxItems: 1, title: one channel}
          mitochondria: *one_channel
          actin: *one_channel
          er: *one_channel
          brightfield: *names
      pattern: {<<: *name, title: a file name with placeholders}
      pixel_size_um: {type: number, exclusiveMinimum: 0, title: a number above 0 (with a decimal point)}
      include: *selection
      stained: *selection
      exclude: *path
      max_excluded: {type: number, minimum: 0, maximum: 1, default: 0.5, title: a number from 0 to 1}

  truth:
    type: object
    default: {}
    properties:
      rule: {<<: *truth_rule, default: adaptive}
      level: {type: integer, minimum: 0, maximum: 254, default: 40, title: a whole number from 0 to 254}
      nucleus_diameter_px: {<<: *size_or_auto, minimum: 3, maximum: 1000, title: '"auto" or a number from 3 to 1000'}
      outlines: *path

  split:
    type: object
    default: {}
    properties:
      group_by: {<<: *name, default: well}
      test: *selection
      test_share: {<<: *share, default: 0.2}
      validation_share: {<<: *share, default: 0.1}

  experiments:
    type: object
    default: {}
    propertyNames: {pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$"}
    additionalProperties:
      type: [object, boolean]
      title: a section of settings, true or false
      properties:
        input: {type: string, enum: [brightfield, stains, rgb]}
        target: {type: string, enum: [nuclei, organelles]}
        truth: *truth_rule
        tiling: {type: string, enum: [blend, resize, fold], default: blend}
        size: &side {type: integer, minimum: 64, multipleOf: 32, default: 512, title: 'a multiple of 32, from 64'}
        preprocessing: {type: string, enum: [flatten, standardise], default: flatten}
        detail: {<<: *switch, default: true}
        network:
          type: string
          default: small_unet
          enum: [small_unet, original_unet, fcn, unet, unetplusplus, manet, linknet, fpn, pspnet, deeplabv3,
                 deeplabv3plus, pan, upernet, segformer]
        width: {type: integer, minimum: 2, maximum: 128, default: 64, title: a whole number from 2 to 128}
        encoder:
          type: string
          default: resnet34
          enum: [resnet18, resnet34, resnet50, resnet101, resnet152, resnext50_32x4d, mobilenet_v2, efficientnet-b0,
                 efficientnet-b2, efficientnet-b4]
        weights: {<<: *path, default: random, title: "random, imagenet or a file"}
        loss: {type: string, enum: [dice_and_cross_entropy, cross_entropy], default: dice_and_cross_entropy}
        optimiser: {type: string, enum: [muon, adamw, sgd]}
        decay: {type: string, enum: [cosine, cosine_by_epoch, none], default: cosine}
        augment: {<<: *switch, default: true}
        register: {<<: *switch, default: true}
        keep: {type: string, enum: [best, last], default: best}
        steps: *count_or_auto
        epochs: *count
        crop: {<<: *side, type: [integer, string], pattern: ^auto$, default: auto,
               title: '"auto" or a multiple of 32, from 64'}
        batch: {<<: *count_or_auto, minimum: 2, title: '"auto" or a whole number above 1'}
        learning_rate: *size_or_auto
        precision: {type: string, enum: [auto, float32, bfloat16], default: auto}
        flips: {<<: *switch, default: true}
        start_from: *path
        max_groups: *count_or_auto
        max_fields: {<<: *count, default: 500}
        max_validation_fields: {<<: *count, default: 16}
        max_test_fields: *count
        per: *name
        train_on: *selection

  topology:
    type: object
    default: {}
    properties:
      grid_radius: *size_or_auto

  classify:
    type: object
    default: {}
    properties:
      label: *name
      folds: *folds
      features:
        <<: *names
        items:
          type: string
          enum:
            [topology, cubical_statistics, alpha_statistics, contour_silhouette, resize_silhouette, contour_landscape,
             resize_landscape, contour_signature, resize_signature, contour_timed_signature, resize_timed_signature,
             giotto]
        default:
          [topology, cubical_statistics, alpha_statistics, contour_silhouette, resize_silhouette, contour_landscape,
           resize_landscape, contour_signature, resize_signature, contour_timed_signature, resize_timed_signature]
      classifiers:
        <<: *names
        items: {type: string, enum: [logistic, svm, lightgbm, xgboost, tda_cnn, image_cnn]}
        default: [logistic, svm, lightgbm, xgboost]
      epochs: {<<: *count, default: 60}
      max_fields: {type: integer, minimum: 2, title: a whole number above 1}

  effects:
    type: object
    default: {}
    properties:
      control: {<<: *selection, minProperties: 1, title: "a column with its values, such as {compound: [DMSO]}"}
      condition: {<<: *names, uniqueItems: true, title: a column or a list of columns with none twice}
      source: {type: string, enum: [stain, brightfield]}
      false_discovery_rate: {<<: *share, default: 0.05}

  predict:
    type: object
    default: {}
    properties:
      model: *path

  spectra:
    type: object
    properties:
      table: *path
      simulate:
        type: object
        properties:
          subjects: {type: integer, minimum: 4, maximum: 1000, default: 12, title: a whole number from 4 to 1000}
          spectra: {type: integer, minimum: 2, maximum: 90, default: 12, title: a whole number from 2 to 90}
      label: {<<: *name, default: label}
      subject: {<<: *name, default: subject}
      classes: *classes
      negative: *name
      include: *selection
      test: {<<: *selection, minProperties: 1}
      test_table: *path
      range:
        {type: array, minItems: 2, maxItems: 2, default: [400, 1800], title: "two wavenumbers, such as [400, 1800]",
         items: {type: number, minimum: -10000, maximum: 10000, title: a wavenumber}}
      step: {type: number, minimum: 0.25, maximum: 20, default: 2, title: a number from 0.25 to 20}
      despike: {<<: *switch, default: true}
      baseline: {type: string, enum: [polynomial, arpls, none], default: polynomial}
      polynomial_order: {type: integer, minimum: 0, maximum: 12, default: 5, title: a whole number from 0 to 12}
      normalise: {type: string, enum: [vector, area, max, none], default: vector}
      augment: {<<: *switch, default: false}
      folds: {<<: *folds, pattern: ^(leave-one-out|auto)$, default: auto}
      features:
        <<: *names
        default: [band_persistence, peak_persistence, rips_betti_50_concat, slope, spectrum]
        items:
          type: string
          pattern: >-
            ^((band|peak)_persistence|slope|spectrum|rips_((betti|silhouette|landscape)_[1-9]\d{0,2}|image_[1-9]\d?_(0\.\d*[1-9]|[1-9]\d*))_(h0|h1|fused|concat))$
          title: band_persistence, peak_persistence, slope, spectrum, or a Rips set such as rips_betti_50_concat
      classifiers:
        <<: *names
        items: {type: string, enum: [committee, weighted_svc, lasso, svc, ridge, forest]}
        default: [committee, svc]
      grid: {type: string, enum: [small, paper], default: small}
      model: *path

  phases:
    type: object
    properties:
      movies: *path
      index: &index {type: integer, minimum: 0, title: a whole number from 0}
      condition: *name
      simulate:
        type: object
        properties:
          movies: {type: integer, minimum: 2, maximum: 100, default: 4, title: a whole number from 2 to 100}
          frames: {type: integer, minimum: 10, maximum: 120, default: 40, title: a whole number from 10 to 120}
          size: {type: integer, minimum: 128, maximum: 2048, default: 256, title: a whole number from 128 to 2048}
      crops: *path
      labels: *path
      label: {<<: *name, default: phase}
      group_by: *name
      first_frame: {<<: *index, default: 0}
      order: {<<: *names, minItems: 2, uniqueItems: true, title: two labels or more with none twice}
      minutes_per_frame: &size {type: number, exclusiveMinimum: 0, title: a number above 0}
      nucleus_diameter_px: &diameter
        {<<: *size_or_auto, minimum: 3, maximum: 1000, title: '"auto" or a number from 3 to 1000'}
      split: {type: string, enum: [nucleus, time], default: nucleus}
      folds: *folds
      descriptors:
        <<: *names
        items: {type: string, enum: &descriptors [chromatin_topology, chromatin, topology, pixels_54, pixels_256, hog, sift, gist]}
        default: *descriptors
      codings:
        <<: *names
        minItems: 0
        items: {type: string, enum: &codings [topographic, l1, reweighted_l1, supervised]}
        default: *codings
      classifiers: {<<: *names, items: {type: string, enum: [svm, logistic]}, default: [svm]}
      dictionary:
        type: object
        default: {}
        properties:
          side: {type: integer, minimum: 3, maximum: 32, default: 11, title: a whole number from 3 to 32}
          sparsity: {<<: *size, default: 0.1}
          decay: {<<: *size, default: 0.1}
          bound: {<<: *size, default: 1}
      model: *path

  spots:
    type: object
    properties:
      images: *path
      index: *index
      channel: *name
      simulate:
        type: object
        properties:
          images: {type: integer, minimum: 1, maximum: 1000, default: 4, title: a whole number from 1 to 1000}
      label: {<<: *name, default: condition}
      reference: *name
      noise: *name
      nested: {<<: *classes, default: {}}
      batch: *name
      group_by: *name
      nuclei_index: *index
      nucleus_diameter_px: *diameter
      blur_before: &blur {type: number, minimum: 0, maximum: 30, default: 3, title: a number from 0 to 30}
      blur_after: *blur
      recall: {<<: *size, default: 2}
      peak_fence: {<<: *switch, default: false}
      min_side: {<<: *index, default: 0}
      above_mean: {<<: *switch, default: false}
      features:
        <<: *names
        uniqueItems: true
        items: {type: string, enum: [area, intensity, curvature, peak, dome]}
        default: [dome]
      two_sided: {<<: *switch, default: false}
      least_plausibility: {<<: *share, default: 0.1}
      models: {<<: *names, items: *path, uniqueItems: true, title: a folder or a list of folders with none twice}

  paper:
    type: object
    default: {}
    properties:
      phases:
        type: object
        default: {}
        propertyNames: *exhibit_names
        additionalProperties:
          type: object
          required: [kind]
          properties:
            kind: {type: string, enum: [by_descriptor, by_measure, by_coding, error_rates]}
            title: {<<: *name, title: some words}
            descriptor: {type: string, enum: [pixels_54, pixels_256, hog, sift, gist], default: pixels_54}
            published: {type: object, default: {}, additionalProperties: {type: number, title: a number}}
      spectra:
        type: object
        default: {}
        propertyNames: *exhibit_names
        additionalProperties:
          type: object
          required: [kind]
          properties:
            kind:
              type: string
              enum: [best_per_fold, best_method, without_topology, clusters, fixed_split, examples, all_spectra,
                     pipeline, confusion]
            title: {<<: *name, title: some words}
            classes: *classes
            groupings: {type: object, additionalProperties: *classes}
            folds: {type: integer, minimum: 2, maximum: 100, title: a whole number from 2 to 100}
            test_subjects: *names
            augment: {<<: *switch, default: true}
            augment_test: {<<: *switch, default: false}
      plates:
        type: object
        default: {}
        propertyNames: *exhibit_names
        additionalProperties:
          type: object
          required: [kind]
          properties:
            kind:
              type: string
              enum: [stains, last_losses, ious_by_type, accuracies, times, complexes, barcode, ring_diagrams,
                     ring_landscapes, iou_example, channels, inputs_and_truths, point_clouds, losses,
                     predictions_by_type, losses_by_type, ious]
            title: {<<: *name, title: some words}
            experiment: *name
            experiments: {<<: *names, uniqueItems: true, title: a list of experiments with none twice}
            features: {<<: *names, uniqueItems: true, title: a list of feature sets with none twice}
            classifiers: {<<: *names, uniqueItems: true, title: a list of classifiers with none twice}
            where: *selection
            names: {type: object, properties: {nuclei: *name, mitochondria: *name, actin: *name, er: *name,
                                               brightfield: *name}}
            points:
              {type: array, minItems: 3, maxItems: 3, uniqueItems: true, title: three different points,
               items: {type: array, minItems: 2, maxItems: 2, title: "a point such as [1, 2]",
                       items: {type: number, title: a number}}}
            inner_radii:
              {type: array, minItems: 1, maxItems: 6, title: up to six radii,
               items: {type: number, minimum: 0, exclusiveMaximum: 1, title: a number from 0 to below 1}}
            count: {type: integer, minimum: 10, maximum: 100000, title: a whole number from 10 to 100000}
            truth: &pixels
              {type: array, minItems: 1, items: {type: string, pattern: "^[01]+$", title: a row of 0 and 1}}
            prediction: *pixels
