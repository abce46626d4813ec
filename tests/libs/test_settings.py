import pytest

from ibid.errors import BadSetting
from ibid.settings import load_settings


def test_flags_beat_the_environment_which_beats_dotenv_which_beats_toml(tmp_path):
    names = ["queue_limit", "runs_per_hour", "concurrent_runs", "requests_per_address"]
    (tmp_path / "ibid.toml").write_text("".join(f"{name} = 1\n" for name in names))
    (tmp_path / ".env").write_text("".join(f"IBID_{name.upper()}=2\n" for name in names[1:]))
    environment = {f"IBID_{name.upper()}": "3" for name in names[2:]}

    settings = load_settings(environment, tmp_path, requests_per_address=4)

    assert [getattr(settings, name) for name in names] == [1, 2, 3, 4]


def test_a_line_of_dotenv_can_use_an_earlier_one(tmp_path):
    (tmp_path / ".env").write_text("BOX=http://box:8000\nVLLM_BASE_URL=${BOX}/v1\n")

    assert load_settings({}, tmp_path).vllm_base_url == "http://box:8000/v1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(tmp_path, encoding):
    (tmp_path / ".env").write_bytes('export IBID_SEARCH="ddgs, arxiv"\r\n'.encode(encoding))
    (tmp_path / "ibid.toml").write_bytes('[peers]\r\nlibrary = "a:1"\r\n'.encode(encoding))

    settings = load_settings({"IBID_PEERS__RETRIEVAL": "b:2"}, tmp_path)

    assert list(settings.search) == ["ddgs", "arxiv"]
    assert settings.peers == {"library": "a:1", "retrieval": "b:2"}


@pytest.mark.parametrize(
    ("environment", "toml", "message"),
    [
        ({"IBID_QUEUE_LIMT": "1"}, "", "Did you mean IBID_QUEUE_LIMIT"),
        ({"IBID_QUEUE_LIMIT": "many"}, "", "IBID_QUEUE_LIMIT is wrong"),
        ({"IBID_PEERS__LIBARY": "a:1"}, "", "libary is not one of"),
        ({"IBID_DATABASE_URL": "mysql://me:hunter2@db/x"}, "", "postgresql://"),
        ({"IBID_TLS_CA": "absent.pem"}, "", "IBID_TLS_CA is wrong"),
        ({"IBID_TLS_KEY": __file__}, "", "IBID_TLS_CERTIFICATE"),
        ({"IBID_OWNER_KEY": "hunter2"}, "", "at least 16"),
        ({}, "hom = 'x'", "Did you mean home"),
        ({}, "home = ", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named_but_its_value_is_not(tmp_path, environment, toml, message):
    (tmp_path / "ibid.toml").write_text(toml)

    with pytest.raises(BadSetting, match=message) as refusal:
        load_settings(environment, tmp_path)

    assert "hunter2" not in str(refusal.value)
