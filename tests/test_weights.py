import numpy as np
import pytest

from models.arrays import pack_strings
from models.weights import DamagedWeightsError, Weights, reports_damage


def test_a_sound_array_is_given_in_the_type_asked_for():
    weights = Weights({"a": np.array([[1, 3]], np.float16), "none": np.zeros(0)})
    found = weights.array("a", None, 2, dtype=np.int32, low=1, high=3)
    assert (found.tolist(), found.dtype) == ([[1, 3]], np.int32)
    assert weights.array("a", 1, 2) is weights.arrays["a"]
    assert weights.array("none", None, low=1).size == 0


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([1], {}, "shape"),
        ([[1, 2], [3, 4]], {}, "shape"),
        ([1, np.nan], {}, "nan"),
        ([1, -np.inf], {}, "-inf"),
        ([1, -1], {"low": 0}, "-1"),
        ([1, 9], {"high": 8}, "9"),
        ([1, 256], {"dtype": np.uint8}, "256"),
        ([1, 1e60], {"dtype": np.float32}, "1e.60"),
    ],
)
def test_a_damaged_array_is_named_with_its_fault(values, options, cause):
    with pytest.raises(DamagedWeightsError, match=f'"a" .*{cause}'):
        Weights({"a": np.array(values)}).array("a", 2, **options)


@pytest.mark.parametrize("stored", [b"[", b"{}", b"[1]", b'["long"]', b"\xff"])
def test_damaged_strings_are_refused(stored):
    assert Weights({"a": pack_strings(["ok"])}).strings("a", 2) == ["ok"]
    with pytest.raises(DamagedWeightsError):
        Weights({"a": np.frombuffer(stored, np.uint8)}).strings("a", 2)


def test_a_loader_reports_a_missing_setting():
    load = reports_damage()(lambda weights: weights.config["design"])
    with pytest.raises(DamagedWeightsError, match="'design' is missing"):
        load(Weights({}))
