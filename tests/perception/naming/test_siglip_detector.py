import numpy as np
import pytest

from sofar_agent.errors import InputError
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.naming.siglip_detector import (
    COMMON,
    STORED,
    STORED_VECTORS,
    SiglipDetector,
    Vectors,
    caption,
)
from sofar_agent.perception.naming.vocabulary import members

OWN_TEXTS = ("cereal", "soup can", "tuna can", "toy glider", "bottle of mustard")


class Fits:
    """An encoder with an axis for each text. A picture is its index among `views`, which hold its fits."""

    axes = tuple(caption(name) for name in (*COMMON, *OWN_TEXTS))

    bias = -12.0

    def __init__(self, views):
        self.views, self.encoded = views, 0

    def texts(self, texts):
        return np.array([[text == axis for axis in self.axes] for text in texts], float)

    def pictures(self, pictures):
        self.encoded += len(pictures)
        fits = [{caption(name): fit for name, fit in self.views[int(p[0])].items()} for p in pictures]
        return np.array([[one.get(axis, 0.0) for axis in self.axes] for one in fits])


def chance(phrase, *views, from_photo=False):
    detector = SiglipDetector()
    encoder = Fits(views)
    detector._vectors = Vectors(encoder)
    proposal = Proposal(
        1, tuple(np.array([n]) for n in range(len(views))), np.zeros((1, 3)), from_photo=from_photo
    )
    first, again = (detector.score([phrase], [proposal], None)[0, 0] for _ in range(2))
    assert first == again and encoder.encoded == len(views)
    return first


@pytest.mark.parametrize(
    ("phrase", "fits", "found"),
    [
        ("lemon", {"lemon": 12}, True),
        ("lemon", {"lemon": 12, "tennis ball": 17}, False),
        ("fruits", {"lemon": 12}, True),
        ("tool", {"lemon": 12}, False),
        ("dresser", {"chest of drawers": 12}, True),
        ("cup", {"mug": 12}, True),
        ("mug", {"paper cup": 12}, False),
        ("big Mug", {"mug": 12}, True),
        ("red mug", {"mug": 12, "red object": 5}, True),
        ("red mug", {"mug": 12, "blue object": 5}, False),
        ("red mug", {"apple": 12, "red object": 9}, False),
        ("soup can", {"tin can": 12, "soup can": 12}, True),
        ("soup can", {"tin can": 12, "soup can": 10}, False),
        ("soup can", {"tin can": 12, "soup can": 10.2, "grey object": 5}, True),
        ("cereal", {"cereal box": 15, "cereal": 11}, True),
        ("cereal", {"cereal box": 15, "book": 14, "cereal": 11}, False),
        ("wooden bowl", {"bowl": 12}, True),
        ("glider", {"toy plane": 12, "toy glider": 12}, True),
        ("mustard", {"sauce bottle": 12, "bottle of mustard": 14}, True),
        ("mustard", {"sauce bottle": 12, "bottle of mustard": 11}, False),
    ],
)
def test_a_name_must_hold_its_own_against_what_else_the_thing_may_be(phrase, fits, found):
    assert (chance(phrase, fits) > 0.5) == found


def test_the_right_kind_with_the_wrong_label_is_a_doubt():
    assert 0.25 < chance("tuna can", {"can of soup": 14}) < 0.38


def test_in_a_photo_a_name_must_fit_in_itself_and_not_only_better_than_the_rest():
    assert chance("lemon", {"lemon": 5}, from_photo=True) < 0.5 < chance("lemon", {"lemon": 5})
    assert chance("lemon", {"lemon": 12}, from_photo=True) > 0.9


def test_in_a_photo_a_near_name_is_a_doubt_however_well_it_fits():
    assert 0.25 < chance("tuna can", {"tuna can": 14, "can of soup": 16.5}, from_photo=True) < 0.5
    assert chance("tuna can", {"tuna can": 14, "tin can": 15}, from_photo=True) > 0.5


def test_one_telling_view_outweighs_a_vague_one_but_not_two_that_deny_it():
    handle, back, denial = {"mug": 14}, {"mug": 10, "plastic cup": 14}, {"jar": 14}
    assert chance("mug", back) < 0.5 < chance("mug", back, handle)
    assert chance("mug", handle, denial, denial) < 0.5


def test_a_word_takes_in_the_names_that_it_heads():
    assert {"soda can", "can of soup"} <= members("cans")
    assert "bottle opener" not in members("bottle")
    assert members("strawberries") == {"strawberry"} and not members("zebra")


def test_every_common_name_has_a_stored_vector():
    with np.load(STORED_VECTORS) as stored:
        assert stored["names"].tolist() == list(STORED), "Run siglip_detector.store_vectors()."


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    (tmp_path / "model.safetensors").touch()
    proposal = Proposal(1, (np.zeros((8, 8, 3), np.uint8),), np.zeros((1, 3)))
    with pytest.raises(InputError, match=r"its type is bert.*SOFAR_NAMING_MODEL"):
        SiglipDetector(str(tmp_path)).score(["mug"], [proposal], None)
