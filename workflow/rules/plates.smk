# The stages that plates go through, in their order.


include: "plate_inputs.smk"
include: "network_inputs.smk"
include: "feature_inputs.smk"
include: "sources.smk"
include: "paper_inputs.smk"
include: "plate_report_inputs.smk"
include: "supply.smk"
include: "ingest.smk"
include: "truth.smk"
include: "segment.smk"
include: "topology.smk"
include: "classify.smk"
include: "screen.smk"
include: "effects.smk"
include: "paper.smk"
include: "plots.smk"
