"""The systemd unit and the Dockerfile, as far as they can be checked without their engines."""

import json
import re
import signal
import subprocess
import tomllib

from processes import KNIGHT, PATIENCE, ROOT, Process

UNIT = (ROOT / "examples/knight.service").read_text()
DOCKERFILE = (ROOT / "examples/Dockerfile").read_text()


def analyze(directory, *arguments):
    # systemd insists that the program exists.
    unit = directory / "knight.service"
    unit.write_text(UNIT.replace("/usr/local/bin/knight", KNIGHT))
    command = ["systemd-analyze", *arguments, unit]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


def test_systemd_accepts_the_unit(tmp_path):
    verdict = analyze(tmp_path, "verify")
    # A misspelt setting is only a warning.
    assert "knight.service" not in verdict.stderr
    assert verdict.returncode == 0, verdict.stderr


def test_the_unit_is_hardened(tmp_path):
    # In tenths. A unit that restricts nothing scores 9.6.
    verdict = analyze(tmp_path, "security", "--offline=true", "--threshold=20")
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr


def test_the_images_health_check_follows_its_server():
    def command(instruction):
        return json.loads(re.search(rf"^{instruction} .*?(\[.*\])$", DOCKERFILE, re.M)[1])

    def probe(address):
        options = {"env": {"KNIGHT_SERVER": address}, "timeout": PATIENCE}
        return subprocess.run(command("HEALTHCHECK"), executable=KNIGHT, **options).returncode

    serve = command("ENTRYPOINT") + command("CMD")
    with Process(*serve, executable=KNIGHT, env={"KNIGHT_LISTEN": "127.0.0.1:0"}) as server:
        address = re.search(r"address=(\S+)", server.wait_for_log("listening"))[1]
        assert probe(address) == 0
        server.send_signal(signal.SIGHUP)
        server.wait_for_log("nothing to reload")
        assert probe(address) == 0
        assert server.stop() == 0


def test_the_image_builds_with_the_crates_rust():
    manifest = tomllib.loads((ROOT / "Cargo.toml").read_text())
    assert f"FROM rust:{manifest['package']['rust-version']}-" in DOCKERFILE
