# The dissertation's brightfield recipes on real data, to set beside config/jump.yaml. docs/paper.md has the results.
# Data: Chandrasekaran et al., JUMP Cell Painting Consortium (CPJUMP1), CC0.
results: results/paper-jump
public:
  name: jump
  local_copy: ../shared/data # files that are not there are downloaded
plates:
  channels:
    nuclei: ch5
    mitochondria: ch1
    actin: ch2
    er: ch4
    brightfield: [ch6, ch7, ch8]
  pixel_size_um: 0.598
split:
  test: {plate: [plate_b]}
truth:
  rule: fixed_level

experiments:
  brightfield: false
  resized: &resized
    network: original_unet
    width: 16 # a quarter of the original's, so that a processor can train it in minutes
    tiling: resize
    size: 512
    preprocessing: standardise
    loss: cross_entropy
    optimiser: sgd
    learning_rate: 0.01
    decay: cosine_by_epoch
    epochs: 60 # twice the published number, since an epoch is four images here
    batch: 2
    augment: false
    register: false
    flips: false
    keep: last
  resized_top_5: {<<: *resized, truth: brightest_5_percent}
  # A quarter of the field's side, as 512 is of 2048.
  folded: {<<: *resized, truth: brightest_5_percent, tiling: fold, size: 288, epochs: 15, batch: 4}

paper:
  plates:
    figure_13: {title: The five channels, kind: channels}
    figure_19: {title: Nuclei from resized brightfield, kind: ious, experiment: resized}
    figure_21: {title: With the brightest 5% as truth, kind: ious, experiment: resized_top_5}
    figure_22: {title: With folded images, kind: ious, experiment: folded}
