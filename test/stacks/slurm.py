"""A Slurm cluster of two nodes. It has namespaces of its own, with no network but loopback, and ends with its init."""
import contextlib
import os
import subprocess
import time

from commands import run
from jobs import wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost=login(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MailProg=/bin/true
ReturnToService=2
NodeName=node1 NodeAddr=127.0.0.1 Port=17001 CPUs=4
NodeName=node2 NodeAddr=127.0.0.1 Port=17002 CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""

# Without a second address, the C library takes the machine for one without a network, and resolves no name.
INIT = """
set -e
hostname login
ip link set lo up
ip address add 127.0.0.2/8 dev lo
echo 127.0.0.1 localhost login node1 node2 >hosts
mount --bind hosts /etc/hosts
mount -t tmpfs tmpfs /dev/shm
mkdir state node1 node2
mungekey --create --keyfile munge.key
munged --force --socket "$PWD/munge.socket" --key-file munge.key --log-file munge.log --pid-file munge.pid \\
    --seed-file munge.seed
slurmctld
for node in node1 node2; do
    unshare --uts --mount sh -c "hostname $node && mount -t tmpfs tmpfs /dev/shm && slurmd -N $node"
done
echo started
read -r _
"""


@contextlib.contextmanager
def cluster(folder):
    """Yields the words that run a command on the login node, in the current folder."""
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    setting = f"SLURM_CONF={folder}/slurm.conf"
    # The init ends when its input does, and so also if this process is killed. The kernel then kills all the others.
    with subprocess.Popen(["env", setting, f"PATH={os.environ['PATH']}:/usr/sbin", "unshare", "--net", "--uts", "--pid",
                           "--mount-proc", "--kill-child", "bash", "-c", INIT], cwd=folder, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as init:
        assert init.stdout.readline() == "started\n", "Slurm did not start. These tests need root."
        namespaces = f"/proc/{init.pid}/ns"

        def on_login_node(*command):
            return ["nsenter", f"--net={namespaces}/net", f"--uts={namespaces}/uts", f"--mount={namespaces}/mnt",
                    f"--pid={namespaces}/pid_for_children", "env", f"--chdir={os.getcwd()}", setting,
                    *map(str, command)]

        def is_idle():
            time.sleep(0.2)
            return run(*on_login_node("sinfo", "--noheader", "--format=%D %t"), status=None).stdout == "2 idle\n"

        wait_until(is_idle)
        yield on_login_node
