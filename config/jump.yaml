# Nuclei from brightfield, on 8 Cell Painting fields of U2OS cells: a demonstration, not a benchmark.
# Data: Chandrasekaran et al., JUMP Cell Painting Consortium (CPJUMP1), CC0.
results: results/jump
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
