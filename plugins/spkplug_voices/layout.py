"""What the names of a library's files and folders suggest: a person, a copy of a clip, or a wrong level."""

import re
from pathlib import Path

from spkplug import name_key
from spkplug_media.folders import as_text, files_under, is_media

VOICES = "voices"
COLLECTIONS = frozenset([VOICES, "speakers", "people", "clips", "samples", "library"])
_NOUN = r"(?:voice|speaker|clip|sample|audio|recording|track|intro|untitled)s?"
_GENERIC = re.compile(rf"(?:(?:new|my) )?{_NOUN}(?: {_NOUN}| memo)?[\W\d]*")
_NO_NAME = re.compile(rf"{_NOUN}|library|people|cast|podcast|show|folder|\d+")
_GROUP = re.compile(
    r"(?:(?:(?:(?:co-?)?host|guest|regular|panell?ist|presenter|caller|actor|character|member|participant"
    r"|interviewer|interviewee|other|extra|speaker|voice|clip|sample|recording)s|season|series|episode"
    r"|team|group|cast|crew|staff|people|main|old|new|former|archived?|backups?|unused"
    r"|unsorted|misc)[\W\d_]*)+"
)
_COPY = r"(?:[ _]-[ _]|[ _])copy(?: \(?\d+\)?)?"
_SUFFIX = re.compile(rf"(?i)(?<=[^\W\d_]|\.)(?:{_COPY}| ?\(\d+\)|[ _-]*\d{{1,3}})+$")
_NUMBERED_VOICE = re.compile(r"(speaker|voice)[ -]?\d+")


def is_cut(name: str) -> bool:
    """As `enroll` and --learn name their clips."""
    return bool(re.fullmatch(r".*-[0-9a-f]{8}(t\d+)?-\d+s", name))


def is_generic(name: str) -> bool:
    """A file's stem such as "clip" or "New Recording 3". "Speaker 1" and "Voice 2" do stand for people."""
    key = name_key(name)
    return is_cut(key) or bool(_GENERIC.fullmatch(key) and not _NUMBERED_VOICE.fullmatch(key))


def is_full_name(name: str) -> bool:
    words = name.replace("_", " ").split()
    is_plain = not any(_NO_NAME.fullmatch(each.lower()) for each in words)
    return len(words) > 1 and is_plain and words[0][0].isupper() and words[-1][0].isupper()


def is_group(folder: str, entry: str) -> bool:
    """Hosts/Nora Finch, but not Nora/Phone Call: only the folder's word tells the two apart."""
    is_name = is_full_name(entry) or (entry.isalpha() and entry.istitle() and not is_generic(entry))
    return is_name and bool(_GROUP.fullmatch(name_key(folder)))


def without_suffix(name: str) -> str:
    """Ada, for "Ada 2", "Ada (2)" and "Ada - Copy"."""
    return _SUFFIX.sub("", name)


def is_copy(name: str) -> bool:
    return bool(re.search(f"(?i){_COPY}$", name))


def library_in(folder: Path) -> Path:
    """The folder itself, unless all its media is in a `voices` inside it, as unpacking an archive leaves."""
    paths = files_under(folder) if folder.is_dir() else ()
    tops = (path.relative_to(folder).parts[0] for path in paths if is_media(path))
    first = next(tops, "")
    if name_key(as_text(first)) == VOICES and all(each == first for each in tops):
        return library_in(folder / first)
    return folder
