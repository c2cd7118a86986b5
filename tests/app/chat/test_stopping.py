import pytest

from sofar_agent.app.chat.stopping import asks_to_stop


@pytest.mark.parametrize("text", ["stop", "STOP!!", "Please stop moving.", "stop, stop", "halt"])
def test_stop_by_itself_always_stops(text):
    assert asks_to_stop(text, busy=True) and asks_to_stop(text, busy=False)


@pytest.mark.parametrize("text", ["no, the other one", "wait", "stooop", "Put the stop sign in the box"])
def test_a_hint_stops_only_a_busy_robot(text):
    assert asks_to_stop(text, busy=True) and not asks_to_stop(text, busy=False)


@pytest.mark.parametrize("text", ["", "please", "Now move the stopwatch", "Is there no mug?"])
def test_other_words_stop_nothing(text):
    assert not asks_to_stop(text, busy=True) and not asks_to_stop(text, busy=False)
