# snakemake --profile cluster. docs/cluster.md goes from the login node to the report.

__use_yte__: true
__definitions__:
  # Your site, between the quotes. Blank means your default account or partition. Nothing else needs editing.
  - account = ""
  - partition = ""
  - gpu_partition = "" # blank if the partition above has the GPUs

  # They reach the workflow as text. As Snakemake's default resources, an account 2024-15 would become 2009.
  - import json, os
  - os.environ["TOPOPLATE_SITE"] = json.dumps([str(name) for name in (account, partition, gpu_partition)])
  - from importlib.util import find_spec
  - from shutil import which

# An install by pip has every library already. With neither that nor conda, the workflow says what to install.
software-deployment-method: '?["conda"] if which("conda") and not find_spec("gudhi") else None'
conda-prefix: .envs/rules

executor: slurm
jobs: 200 # in the queue at once
local-cores: 2
scheduler: greedy
keep-going: true
rerun-incomplete: true
retries: 3
latency-wait: 60
slurm-no-requeue: true # a preempted job is submitted again by the workflow alone, so never twice
slurm-status-command: squeue # sacct needs accounting, which not every cluster has
slurm-init-seconds-before-status-checks: 15
slurm-pass-command-as-script: true # a grouped job's command can be longer than sbatch takes

# How many short jobs share one submission.
group-components:
  {checks: 4, diagrams: 4, screen: 4, calibrations: 20, nuclei: 4, thumbnails: 8, tiles: 4, classifiers: 16, quality: 4, segmentation: 20, paper: 30, movies: 8, labels: 8}
