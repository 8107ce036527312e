"""What is known of names before any training: titles, and the lists that ship with the models."""

import gzip
import json
from functools import cache
from pathlib import Path

import attrs

LISTS = Path(__file__).parent / "models" / "name_lists.json.gz"


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


FEMALE_TITLES = words_of("mrs ms miss madam madame dame lady aunt sister chairwoman congresswoman senora")
MALE_TITLES = words_of("mr mister sir lord uncle father brother congressman senor monsieur herr")
# After one of these, any capitalised word is a name.
HONORIFICS = words_of("mr mister mrs ms mx miss dr doctor prof professor")
TITLES = (FEMALE_TITLES | MALE_TITLES | HONORIFICS) | words_of(
    """admiral adviser advisor agent ambassador analyst anchor attorney author bishop capt captain ceo
    chair chairman chancellor chief coach col colonel columnist commander commentator commissioner
    contributor correspondent councillor councilman councilwoman democrat deputy detective director
    economist editor gen general gov governor honorable honourable host imam inspector judge justice
    leader lieutenant lt manager mayor member minister nurse officer pastor premier president producer
    rabbi rep reporter representative republican rev reverend secretary sen senator sergeant sgt
    sheikh sheriff speaker spokesman spokeswoman strategist superintendent treasurer writer"""
)
PARTICLES = words_of(
    "abu al bin bint da das de del della der den di do dos du el ibn la le st ten ter van von y"
)
SUFFIXES = words_of("jr sr ii iii iv phd md")
# A work or a body may be called after someone, but these words are no part of their name.
THINGS = words_of(
    """academy airport associates avenue award awards band boulevard center centre chronicle chronicles clinic
    college commission committee company corporation diaries endowment enterprises experience festival files
    foundation fund gallery gazette group herald hospital inquirer institute institution journal lecture
    library magazine memorial museum news orchestra partners podcast prize productions program project quartet
    radio records report review scholarship school show society stadium stories studios tales theater
    theatre times tribune trio trust university"""
)


@attrs.frozen
class NameLists:
    """Folded names. `nicknames` holds each pair both ways round."""

    given: frozenset[str]
    female: frozenset[str]
    male: frozenset[str]
    family: frozenset[str]
    nicknames: dict[str, list[str]]

    def is_female(self, word: str) -> bool | None:
        """None for a first name that is unlisted, or borne by both."""
        return True if word in self.female else False if word in self.male else None


@cache
def name_lists() -> NameLists:
    """Frozen by the recipe, because the features that a model was trained on depend on them."""
    lists = json.loads(gzip.decompress(LISTS.read_bytes()))
    given, female, male, family = (frozenset(lists[key]) for key in ("given", "female", "male", "family"))
    return NameLists(given, female, male, family, lists["nicknames"])
