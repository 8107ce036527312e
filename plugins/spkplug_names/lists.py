"""What is known of names before any training: titles, and the lists in Faker and nicknames."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules

import attrs

from spkplug import SpkplugError, cache_folder
from spkplug.files import atomic_write
from spkplug_names.text import fold_all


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

# A first name suggests a gender if this many times more locales list it under that one.
GENDER_MAJORITY = 3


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
    """Cached on disk, since importing Faker's locales takes longer than naming an hour's speakers."""
    path = cache_folder() / f"names-{version('faker')}-{version('nicknames')}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        return _lists_from(path.read_bytes())
    collected = _collected()
    with suppress(OSError, SpkplugError), atomic_write(path) as file:
        file.write(collected)
    return _lists_from(collected)


def _lists_from(saved: bytes) -> NameLists:
    lists = json.loads(saved)
    given, female, male, family = (frozenset(lists[key]) for key in ("given", "female", "male", "family"))
    return NameLists(given, female, male, family, lists["nicknames"])


def _collected() -> bytes:
    from faker.providers import person
    from nicknames import name_triplets

    female, male, given, family = dict[str, float](), dict[str, float](), set[str](), set[str]()
    for locale in iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        # The list for "en" has nearly every name under both genders; that for the US has the usual one.
        votes = {"en": 0.3, "en_US": 4}.get(locale.name, 1)
        listed = _listed(provider)
        for gender, counts in (("female", female), ("male", male)):
            for name in listed[gender]:
                counts[name] = counts.get(name, 0) + votes
        given |= listed["first"]
        family |= listed["last"]
    nicknames: dict[str, list[str]] = {}
    for name, _, nickname in name_triplets():
        nicknames.setdefault(name, []).append(nickname)
        nicknames.setdefault(nickname, []).append(name)
    lists = {
        "given": [*given | nicknames.keys()],
        "female": [name for name in female if female[name] >= GENDER_MAJORITY * male.get(name, 0)],
        "male": [name for name in male if male[name] >= GENDER_MAJORITY * female.get(name, 0)],
        "family": [*family],
        "nicknames": nicknames,
    }
    return json.dumps(lists).encode()


def _listed(provider: type) -> dict[str, set[str]]:
    """The one-word names, under each word of their list's attribute, such as `first_names_male`."""
    listed = defaultdict(set)
    for attribute, names in vars(provider).items():
        if "names" in (words := attribute.split("_")) and isinstance(names, list | tuple | dict):
            folded = fold_all([name for name in names if isinstance(name, str) and name and " " not in name])
            for word in words if "first" in words else {"last"} & {*words}:
                listed[word].update(folded)
    return listed
