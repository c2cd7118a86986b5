import json

import huggingface_hub
import pytest

from sofar_agent.agent.settings import load_settings
from sofar_agent.app.cli import main
from sofar_agent.app.doctor import machine, models
from sofar_agent.app.doctor.devices import check_devices
from sofar_agent.app.doctor.endpoint import NUMBER, check_endpoint
from sofar_agent.memory.locks import lock_robot

KEY = "sk-not-a-real-key"


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """A hub that knows one model, and none is stored."""

    def metadata(url, timeout):
        if "someone/known" not in url:
            raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", metadata)
    monkeypatch.setattr(models, "stored_folder", lambda source, setting: None)


def verdicts(findings):
    return {finding.name: finding.status for finding in findings}


def reading(context_tokens):
    """As Ollama does: it keeps the end of a long prompt, answers with status 200, and counts what it kept."""

    def reply(request):
        kept = str(request["messages"][-1]["content"]).split()[-context_tokens:]
        usage = {"prompt_tokens": len(kept), "completion_tokens": 1, "total_tokens": len(kept) + 1}
        return 200, {"choices": [{"message": {"role": "assistant", "content": "Hello."}}], "usage": usage}

    return reply


def test_with_a_key_alone_no_endpoint_is_contacted(small_cell, endpoint, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    assert main(["doctor", "--json", *small_cell]) == 0
    out, err = capsys.readouterr()
    fields = json.loads(out)
    found = {check["name"]: check["status"] for check in fields["checks"]}
    assert fields["schema_version"] == 1 and found["endpoint"] == "skipped" and not endpoint.requests
    assert {found[name] for name in ("rendering", "compute", "orientation", "arm", "camera front")} == {"ok"}
    assert KEY not in out + err


def test_each_fault_has_a_fix_and_the_key_is_never_shown(small_cell, endpoint, monkeypatch, capsys):
    monkeypatch.setenv("SOFAR_API_KEY", KEY)
    monkeypatch.setattr(machine, "_render", lambda: __import__("embreex.absent"))
    endpoint.replies.append((400, {"error": f"bad header {KEY}"}))
    faults = [
        "--base-url",
        endpoint.url,
        "--device",
        "cuda:99",
        "--grasper",
        "absent:Grasper",
        "--robot",
        "pnada",
    ]
    assert main(["doctor", "--json", *small_cell, *faults]) == 1
    out, err = capsys.readouterr()
    failed = {
        check["name"]: check["fix"] for check in json.loads(out)["checks"] if check["status"] == "failed"
    }
    assert {"rendering", "compute", "plugins", "endpoint", "robot"} <= set(failed) and all(failed.values())
    assert KEY not in out + err


@pytest.mark.parametrize("fault", [None, "tool_calls", "pictures", "several_pictures"])
def test_an_endpoint_is_found_out_in_what_it_lacks(endpoint, fault):
    endpoint.say("ready")
    if fault == "tool_calls":
        endpoint.say(f"You could call report({NUMBER}).")
    else:
        endpoint.call(("report", {"number": NUMBER}))
        endpoint.say("Done.")
    endpoint.say("Red, then blue." if fault == "pictures" else "Purple, then yellow.")
    if fault == "several_pictures":
        endpoint.replies.append((400, {"error": "At most 1 image(s) may be provided"}))
    elif fault != "pictures":
        endpoint.say("Purple, then yellow.")
    endpoint.replies.append(reading(context_tokens=32768))
    found = verdicts(check_endpoint(load_settings(base_url=endpoint.url)))
    assert [name for name, status in found.items() if status != "ok"] == [fault] * bool(fault)
    assert endpoint.requests[-2]["messages"][0]["content"][-1]["image_url"]["url"].startswith("data:image/")


def test_a_context_that_ollama_cuts_short_is_found_and_a_blind_model_is_sent_no_picture(endpoint):
    endpoint.replies.append(reading(context_tokens=4096))
    found = {one.name: one for one in check_endpoint(load_settings(base_url=endpoint.url, max_pictures=0))}
    assert (found["context"].status, found["pictures"].status) == ("failed", "skipped")
    assert "only 4,096 tokens" in found["context"].detail and "OLLAMA_CONTEXT_LENGTH" in found["context"].fix
    assert "image_url" not in json.dumps(endpoint.requests)


def test_a_missing_model_fails_only_if_it_is_always_needed_and_cannot_be_fetched(tmp_path):
    def found(**settings):
        return verdicts(models.check_models(load_settings(orientation="my:Model", **settings)))

    assert found()["naming_model"] == "failed" and found()["sam_model"] == "warning"
    assert found(naming_model="someone/known")["naming_model"] == "warning"
    assert found(sam_model=str(tmp_path / "absent"))["sam_model"] == "failed"
    assert "naming_model" not in found(model="any")
    assert "naming_model" in found(model="any", max_pictures=0)


def test_a_cells_devices_are_read_and_sent_nothing(tmp_path, monkeypatch):
    from hardware.devices.benches import Bench
    from support import can_and_box, simulated_panda

    # The wheel needs the system's libusb, and without it fails with a plain ImportError.
    pytest.importorskip("pyrealsense2", exc_type=ImportError)
    with (
        Bench("panda", tmp_path, monkeypatch) as bench,
        simulated_panda(can_and_box(), cameras=["front"]) as twin,
    ):
        bench.film(twin)
        settings = load_settings(robot=str(bench.write()))
        found = verdicts(check_devices(settings))
        assert {found[name] for name in ("robot", "arm", "effector", "camera front")} == {"ok"}
        assert bench.plant.commands == []
        lock = lock_robot(bench.content["arm"]["address"])
        *_, busy = check_devices(settings)
        lock.release()
    assert busy.status == "failed" and "Another process" in busy.detail
