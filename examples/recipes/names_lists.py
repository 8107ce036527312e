"""Collect the name lists that ship with the naming models, from the packages Faker and nicknames."""

import gzip
import json
from collections import defaultdict
from importlib import import_module
from pkgutil import iter_modules

from faker.providers import person
from nicknames import name_triplets

from spkplug_names.text import fold_all

# A first name suggests a gender if this many times more locales list it under that one.
GENDER_MAJORITY = 3


def collected_lists() -> bytes:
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
        "given": sorted(given | nicknames.keys()),
        "female": sorted(name for name in female if female[name] >= GENDER_MAJORITY * male.get(name, 0)),
        "male": sorted(name for name in male if male[name] >= GENDER_MAJORITY * female.get(name, 0)),
        "family": sorted(family),
        "nicknames": nicknames,
    }
    return gzip.compress(json.dumps(lists, sort_keys=True, ensure_ascii=False).encode(), mtime=0)


def _listed(provider: type) -> dict[str, set[str]]:
    """The one-word names, under each word of their list's attribute, such as `first_names_male`."""
    listed = defaultdict(set)
    for attribute, names in vars(provider).items():
        if "names" in (words := attribute.split("_")) and isinstance(names, list | tuple | dict):
            folded = fold_all([name for name in names if isinstance(name, str) and name and " " not in name])
            for word in words if "first" in words else {"last"} & {*words}:
                listed[word].update(folded)
    return listed
