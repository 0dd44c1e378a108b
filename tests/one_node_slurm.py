"""Run a command beside a private Slurm of one node, where jobs have no network: one_node_slurm.py COMMAND...

It needs root, and Debian's slurm-wlm, munge and iproute2. The partition `main` is the default. `gpu` has two GPUs that
are only names, and a job in `urgent` preempts the others. There is no accounting.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
ReturnToService=2
MinJobAge=3600
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES MaxTime=25
PartitionName=gpu Nodes=ALL
PartitionName=urgent Nodes=ALL PriorityTier=2
"""


def why_unavailable():
    programs = ("slurmctld", "slurmd", "munged", "ip", "unshare")
    if lacking := [name for name in programs if not shutil.which(name, path=PATH)]:
        return f"Slurm cannot be started: {', '.join(lacking)} not installed"
    if subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode:
        return "Slurm cannot be started: it needs root, and leave to make namespaces"
    return ""


def start(folder):
    (folder / "etc").mkdir()
    (folder / "etc/slurm.conf").write_text(SETTINGS.format(host=socket.gethostname().split(".")[0], folder=folder))
    (folder / "etc/gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1]\n")
    (folder / "etc/cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    munge = (
        "--key-file=key --socket=$PWD/munge --pid-file=$PWD/munge.pid --log-file=$PWD/munge.log --seed-file=$PWD/seed"
    )
    steps = [
        "ip link set lo up && ip addr add 127.0.0.2/8 dev lo",  # with only 127.0.0.1, getaddrinfo fails
        "mount --bind etc /etc/slurm",  # job steps do not inherit SLURM_CONF
        "mknod gpu0 c 1 3 && mknod gpu1 c 1 5 && chmod 755 .",
        f"mungekey -c -k key && munged {munge.replace('=key', '=$PWD/key')}",
        "slurmctld -L $PWD/controller.log && slurmd -L $PWD/node.log",
    ]
    subprocess.run(" && ".join(steps), shell=True, cwd=folder, check=True)
    for _ in range(60):
        if subprocess.getoutput("sinfo --noheader --partition=main --format=%t") == "idle":
            return
        time.sleep(0.5)
    sys.exit("".join(log.read_text() for log in folder.glob("*.log")))


if __name__ == "__main__":
    os.environ["PATH"] = PATH
    if os.getpid() != 1:  # as the first process of its namespace, it takes every daemon and job with it when it ends
        os.execvp("unshare", [*UNSHARE, sys.executable, *sys.argv])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        start(Path(scratch))
        command = subprocess.Popen(sys.argv[1:])
        while (ended := os.wait())[0] != command.pid:  # orphans are its to reap
            pass
    sys.exit(os.waitstatus_to_exitcode(ended[1]))
