import pytest

from sofar_agent import InputError
from sofar_agent.agent.settings import load_settings


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sofar.toml").write_text('seed = 1\nscene = "kitchen"\nviewer = "wrist"')
    monkeypatch.setenv("SOFAR_SEED", "2")
    monkeypatch.setenv("SOFAR_SCENE", "workshop")
    settings = load_settings(seed=3, scene=None)
    assert (settings.seed, settings.scene, settings.viewer, settings.robot) == (
        3,
        "workshop",
        "wrist",
        "panda",
    )


def test_a_key_alone_chooses_no_model_and_a_url_needs_no_key(monkeypatch):
    assert load_settings(base_url="http://127.0.0.1:8000/v1").uses_vlm
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    assert not load_settings().uses_vlm


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sede = 1", "Did you mean 'seed'"),
        ("seed = ", "line 1|end of document"),
        ("seed = -1", "seed"),
        ('device = "gpu"', "cuda:N"),
        ('base_url = "localhost"', "http://"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, text, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sofar.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("SOFAR_FENCE", "SOFAR_FENCE_M"),
        ("SOFAR_FNECE", "SOFAR_FENCE_M"),
        ("sofar_fence_mm", "SOFAR_FENCE_M"),
        ("SOFAR_SPEED", "SOFAR_SPEED_SHARE"),
        ("SOFAR_SPEED_LIMIT", "SOFAR_SPEED_SHARE"),
        ("SOFAR_TOOL_SPEED", "SOFAR_TOOL_SPEED_M_S"),
        ("SOFAR_APROVAL", "SOFAR_APPROVAL"),
        ("SOFAR_APIKEY", "SOFAR_API_KEY"),
    ],
)
def test_a_misspelt_variable_is_refused_without_showing_its_value(monkeypatch, typed, meant):
    monkeypatch.setenv(typed, "private")
    with pytest.raises(InputError, match=f"{typed} names no setting. Did you mean {meant}[?]") as caught:
        load_settings()
    assert "private" not in str(caught.value)


@pytest.mark.parametrize("name", ["SOFAR_SIMPLER_PYTHON", "SOFAR_HOME", "SOFAR_DATA_DIR"])
def test_a_variable_that_is_like_no_setting_is_left_alone(monkeypatch, name):
    expected = load_settings()
    monkeypatch.setenv(name, "/somewhere")
    assert load_settings() == expected
