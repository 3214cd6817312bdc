"""The server that a Spark task runs, under the variables that it inherits. Needs no Java."""

import pytest

import knight
from knight._transport import Settings
from knight.spark._servers import Servers
from processes import KNIGHT


def serve_one_query():
    address_of_own_server = Servers(None, KNIGHT, Settings(None, None, None, 0))._start()
    with address_of_own_server as address, knight.Client(address, retry_for=0) as client:
        assert client.survival(3, 2, 0, 0) == 0.0625
        return client.info()


@pytest.mark.parametrize(
    ("level", "logs_info"),
    [("warn", False), ("off", False), ("knight_service::server=error", False), ("info", True)],
)
def test_it_starts_at_any_log_level_and_keeps_to_it(monkeypatch, capsys, level, logs_info):
    monkeypatch.setenv("KNIGHT_LOG_LEVEL", level)
    serve_one_query()
    assert ('"level":"INFO"' in capsys.readouterr().err) == logs_info


def test_it_takes_the_limits_but_not_the_settings_of_a_shared_server(monkeypatch, tmp_path, server):
    (tmp_path / "tokens").write_text("secret\n")
    for name, value in {
        "KNIGHT_EXACT_DIGITS": 1234,
        "KNIGHT_LISTEN": server.address,
        "KNIGHT_METRICS_LISTEN": server.address,
        "KNIGHT_LOG_FORMAT": "text",
        "KNIGHT_TOKEN_FILE": tmp_path / "tokens",
        "KNIGHT_TLS_CERT": tmp_path / "server.pem",
        "KNIGHT_TLS_KEY": tmp_path / "server.key",
        "KNIGHT_TLS_CLIENT_CA": tmp_path / "ca.pem",
    }.items():
        monkeypatch.setenv(name, str(value))
    assert serve_one_query().limits.exact_digits == 1234


def test_a_bad_variable_is_reported(monkeypatch):
    monkeypatch.setenv("KNIGHT_CACHE_SIZE", "plenty")
    with pytest.raises(knight.KnightError, match=r"stopped before it listened: .*plenty"):
        serve_one_query()
