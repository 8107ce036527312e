"""Find the person whom each microphone's file or track is named after."""

import re
import unicodedata
from collections.abc import Sequence

# What recorders, call services, editors and people call a track when they do not name it after someone.
_GENERIC = """
    aac agent alt ambience ambient and audacity audio aux back backup boom bus call callee caller cam
    camera center centre ch chan channel clean client clip co cohost comment commentary copy customer
    default desktop dialog dialogue draft dry edit edited effects eight en eng english enhanced ep episode
    export far file final first five flac four front full fx guest handler headset host in input interview
    interviewee interviewer iphone iso lapel lav lavalier left line local lr main master me meeting mic
    microphone mix mixdown mono music narrator near new nine of old one only original other out output part
    participant person phone pod podcast processed raw rear rec record recorder recording remote right
    riverside rode room second sennheiser separate session seven sfx show shure side six sound source
    speaker spk squadcast stem stereo streamyard studio surround synced system take talk tascam ten test
    the them third three tr track trk two unknown untitled usb user video vocal vocals voice voiceover vox
    wav wireless yeti zencastr zoom"""
_NOT_NAMES = frozenset(_GENERIC.split())
_ZOOM = re.compile(r"audio(\D+)\d{8,}")  # audioAdaLovelace11759316641
_RIVERSIDE = re.compile(r"riverside_(.+?)_(?:raw|synced|compressed)-.*")
_WORD = re.compile(r"[^\s_.,;:#@+()\[\]–—-]+")
_MOST_WORDS = 4


def people_named_by(titles: Sequence[str]) -> list[str | None]:
    """`titles` are the stems or track titles of one recording. What they all share names the show."""
    texts = [_plain(unicodedata.normalize("NFC", title)) for title in titles]
    everywhere = set.intersection(*({word.casefold() for word in _WORD.findall(text)} for text in texts))
    return [_name_in(text, everywhere if len(texts) > 1 else set()) for text in texts]


def _plain(title: str) -> str:
    """Without a service's own marks, and with a space between the words."""
    if marked := _ZOOM.fullmatch(title) or _RIVERSIDE.fullmatch(title):
        title = marked[1]
    title = re.sub(r"['’]s\b|(?<=[A-Za-z][a-z]{2})\d$", "", title)  # As in "Ada's audio" and "Ada1".
    return re.sub(r"(?<=\w{3})(?<!Mac)(?=\w)", _space_before_capital, title)


def _space_before_capital(place: re.Match[str]) -> str:
    before, after = place.string[: place.start()], place.string[place.start()]
    is_prefix = before[-2].isupper()  # As in McKay and DeShawn.
    return " " * (before[-1].islower() and after.isupper() and not is_prefix)


def _name_in(text: str, everywhere: set[str]) -> str | None:
    """The one run of words that could be a name. Of two such runs, neither is trusted."""
    runs: list[str] = []
    end = None
    for word in _WORD.finditer(text):
        between = text[end : word.start()] if end else ""
        is_surname = between == " " and word[0].istitle() and word.end() == len(text)
        if not _could_be_name(word[0]) or (word[0].casefold() in everywhere and not is_surname):
            end = None
            continue
        if between in (" ", "_", ".", ". ", "-"):
            runs[-1] += (" " if between in "_." else between) + word[0]
        else:
            runs.append(word[0])
        end = word.end()
    if len(runs) != 1 or len(_WORD.findall(name := runs[0])) > _MOST_WORDS:
        return None
    if re.fullmatch("[A-Za-z]|[a-z]{2}|[A-Z]{2}", name):  # As in "mic A" and "MS".
        return None
    return name.replace("-", " ").title() if name.islower() or name.isupper() else name


def _could_be_name(word: str) -> bool:
    letters = all(unicodedata.category(each)[0] in "LM" or each in "'’" for each in word)
    parts = re.split("(?<=[a-z])(?=[A-Z])", word)  # As in TrL and SpeakerA.
    return letters and not any(part.casefold() in _NOT_NAMES for part in parts)
