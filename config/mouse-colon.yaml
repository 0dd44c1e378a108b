# Raman spectra of mouse colon (Guo, Bocklitz et al., J Chemometrics 2020). docs/spectra.md says how to get the table.
results: results/mouse-colon

spectra:
  table: data/mouse_colon.csv.gz
  include: {sample_type: [preparation]}
  test: {sample_type: [biopsy]}
  classes: {normal: [normal], tumour: [adenoma, carcinoma]}
