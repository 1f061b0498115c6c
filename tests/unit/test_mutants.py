"""Which mutants `make mutants` tries."""

import pytest

from scripts.mutants.catalogue import idle_explanations, mutants_of

SOURCE = """
LIMIT = 5


class Extent:
    is_free: bool = False

    @property
    def is_small(self):
        # Mutant `< -> <=`: no extent has that size.
        return self.size < LIMIT and self.mode == "raw"

    @decorated
    def release(self):
        if self.users:  # Mutant `> -> >=`: it was there once.
            warn("It is in use.")
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "extent.py").write_text(SOURCE)
    return tmp_path / "extent.py"


def test_defaults_properties_and_decorated_functions_are_mutated_and_wording_is_not(path):
    mutants = mutants_of(path)
    changes = {(mutant.owner, mutant.change) for mutant in mutants}
    assert changes >= {
        ("Extent", "False -> True"),
        ("is_small", '"raw" -> "XXrawXX"'),
        ("is_small", 'and self.mode == "raw" -> nothing'),
        ("release", "self.users -> False"),
        ("release", 'warn("It is in use.") -> pass'),
    }
    assert all("XXIt" not in mutant.source and "LIMIT = 5" in mutant.source for mutant in mutants)


def test_a_comment_explains_only_the_mutant_that_it_names_and_is_listed_once_that_is_gone(path):
    mutants = mutants_of(path)
    assert [mutant.change for mutant in mutants if mutant.is_explained] == ["< -> <="]
    assert idle_explanations(path, mutants) == [f"{path}:15: `> -> >=`"]
