import os
import signal
import subprocess

import psycopg
import pytest

from evgrade.domain.errors import EvgradeError
from evgrade.runtime import postgres_programs
from evgrade.runtime.cluster import Cluster
from tests.support.processes import EVGRADE, until

as_root = pytest.mark.skipif(
    os.geteuid() != 0, reason="only root hands the server to another account"
)


def test_the_cluster_survives_a_race_a_half_made_folder_and_a_kill(home, monkeypatch):
    awkward = home / "a 'long' name, with $paces" / ("x" * 90)
    home.chmod(0o711)
    (awkward / "postgres/new-abandoned").mkdir(parents=True)
    (awkward / "postgres").chmod(0o700)
    monkeypatch.setenv("EVGRADE_HOME", str(awkward))
    cluster = Cluster(awkward)
    try:
        racers = [subprocess.Popen([*EVGRADE, "db", "start"]) for _ in range(2)]
        assert [racer.wait() for racer in racers] == [0, 0]
        url = subprocess.check_output([*EVGRADE, "db", "url"], text=True).strip()
        with psycopg.connect(url) as connection:
            connection.execute("INSERT INTO collections (name) VALUES ('kept')")
            assert connection.execute("SHOW listen_addresses").fetchone() == ("",)

        postmaster = (awkward / "postgres/data/postmaster.pid").read_text().split()[0]
        os.kill(int(postmaster), signal.SIGKILL)
        until(lambda: not cluster.is_running())
        assert "kept" in subprocess.check_output([*EVGRADE, "collections", "list"], text=True)
    finally:
        assert cluster.stop()
    assert not cluster.stop()


@as_root
def test_root_is_told_when_the_home_is_out_of_reach_and_no_parent_is_opened(home):
    with pytest.raises(EvgradeError, match="Set EVGRADE_HOME"):
        Cluster(home / "inner").start()
    assert home.stat().st_mode & 0o777 == 0o700


def test_a_socket_folder_that_others_can_enter_is_refused(home):
    (home / "postgres/run").mkdir(parents=True)
    (home / "postgres/run").chmod(0o777)
    with pytest.raises(EvgradeError, match="0700"):
        Cluster(home).start()


def test_missing_server_programs_give_the_install_command(home, monkeypatch):
    monkeypatch.setattr(postgres_programs, "_candidates", list)
    with pytest.raises(EvgradeError, match="apt-get install postgresql`"):
        Cluster(home).start()
