# Mechanism of action from the DNA channel alone, on 440 fields of MCF7 cells.
# Data: Caie et al., Mol Cancer Ther 2010; Broad Bioimage Benchmark Collection; subset by pharmb.io.
# Copyright AstraZeneca; for evaluation only.
results: results/bbbc021
public:
  name: bbbc021
  local_copy: ../shared/data # files that are not there are downloaded
classify:
  label: moa
