"""Run a command on Slurm, cancel its training once and preempt it once: bad_day.py CHECKPOINT COMMAND...

It also spoils config/config.yaml, so run it in a copy.
"""

import subprocess
import sys
import time
from pathlib import Path

checkpoint, run = Path(sys.argv[1]), subprocess.Popen(sys.argv[2:])
mishaps = [
    "scancel $(squeue --noheader --format='%i %k' | grep train_network | cut -d' ' -f1)",
    "sbatch --partition=urgent --cpus-per-task=4 --mem=100 --output=/dev/null --wrap=true",
]
struck = set()
while run.poll() is None:
    running = subprocess.getoutput("squeue --noheader --states=running --format='%k %i' | grep train_network")
    logs = Path().glob(f".snakemake/slurm_logs/rule_train_network/*/{running.rpartition(' ')[2]}.log")
    if mishaps and running not in struck and checkpoint.exists() and any(": loss" in log.read_text() for log in logs):
        subprocess.run(mishaps.pop(0), shell=True, check=True)
        struck.add(running)
        Path("config/config.yaml").write_text(
            "edited: while the run goes on"
        )  # jobs must neither read it nor scan again
    time.sleep(0.3)
subprocess.run(["squeue", "--states=all", "--format=JOB %T %P %C %m %l %b %k"], check=True)
sys.exit(run.returncode)
