# Thresholded nuclei against people's outlines, on 29 Hoechst fields of U2OS cells.
# Data: Caicedo et al., Cytometry A 2019; Broad Bioimage Benchmark Collection, CC0.
results: results/bbbc039
public:
  name: bbbc039
  local_copy: ../shared/data # files that are not there are downloaded
