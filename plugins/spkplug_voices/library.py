"""The voices folder. It is the whole library: plain audio under people's names."""

import json
import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import get_args
from urllib.parse import unquote

import attrs

from spkplug import (
    Candidate,
    Cast,
    Evidence,
    Extractor,
    Floats,
    InputError,
    Registry,
    Result,
    SpkplugError,
    UsageError,
    name_key,
    probe,
)
from spkplug.reading import readable
from spkplug_align.speaker_times import neighbourhoods, solo_spans
from spkplug_media.folders import as_file_name, as_text, by_stem, files_under, is_media, matching
from spkplug_media.workers import Workers
from spkplug_voices.checking import check_level, joined, review, too_high, too_low
from spkplug_voices.layout import COLLECTIONS, is_copy, is_generic, is_group, library_in, without_suffix
from spkplug_voices.records import Clip, Sample, Spelling
from spkplug_voices.voiceprints import voices_in

log = logging.getLogger("spkplug")

LEARNED = "learned"
MAX_VOICES = 10_000
MAX_NAME_BYTES = 200
_NUMBERED = re.compile(r"((speaker|spk|unknown|other|s)[ _-]?)?\d*", re.IGNORECASE)
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|%(?=[0-9a-f]{2})|^\.|\.$|\.(?=csv$)|^_(?=_MACOSX)'
    r"|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).",
    re.IGNORECASE,
)


@attrs.frozen
class Voices:
    """`cast` has everyone; `learned` has the evidence for those whom only `--learn` vouches for."""

    cast: Cast = attrs.field(factory=dict)
    learned: Mapping[str, Candidate] = attrs.field(factory=dict)

    @classmethod
    def of(cls, samples: Sequence[Sample], extractor: Extractor) -> "Voices":
        """A person's learned clips count only while they have no others."""
        own = {each.name for each in samples if not each.clip.learned}
        samples = [each for each in samples if not (each.clip.learned and each.name in own)]
        people = defaultdict(list)
        for each in samples:
            people[each.name].append(each.voice)
        cast = {name: extractor.pool(people[name]) for name in sorted(people)}
        return cls(cast, {each.name: each.clip.learned for each in samples if each.clip.learned})


@attrs.frozen
class Library:
    """What the folder holds, before any audio is read."""

    folder: Path
    clips: Sequence[Clip] = ()

    @classmethod
    def scan(cls, folder: Path, registry: Registry | None = None) -> "Library":
        folder = library_in(folder)
        paths = list(files_under(folder)) if folder.is_dir() else []
        texts = defaultdict(list)
        for path in (path for path in paths if readable(path, registry)):
            texts[path.parent].append(path)
        labels = {parent: by_stem(each) for parent, each in texts.items()}
        spellings: dict[str, str] = {}
        clips = []
        for path in filter(is_media, paths):
            clip = _clip(path, folder, matching(labels.get(path.parent, {}), path), registry)
            spans = {spellings.setdefault(name_key(name), name): each for name, each in clip.spans.items()}
            clips.append(attrs.evolve(clip, spans=spans))
        if len(spellings) > MAX_VOICES:
            raise InputError(f"{folder}: holds over {MAX_VOICES:,} voices. Split it, or use a part of it.")
        return cls(folder, _with_bases(_of_people([clip for clip in clips if clip.spans], folder), folder))

    @property
    def names(self) -> dict[str, str]:
        """Each name as the folder spells it, by `name_key`."""
        return {name_key(name): name for clip in self.clips for name in clip.names}

    def spelt_by(self, *sources: Spelling) -> list[str]:
        """The names that these sources spelt, and no better one."""
        ranked = sorted(self.clips, key=lambda clip: get_args(Spelling).index(clip.spelling))
        best = {name: clip.spelling for clip in ranked for name in clip.names}
        return [name for name in self.names.values() if best[name] in sources]

    def spelt(self, name: str) -> str:
        """As the library spells it, unless that is only by ear."""
        known = self.names.get(name_key(name), name)
        return name if known in self.spelt_by("ear") else known

    def folder_of(self, name: str) -> Path:
        """Inside the library, whatever the name holds: what a file name cannot is written as %XX."""
        for path in sorted(self.folder.iterdir()) if self.folder.is_dir() else ():
            if (
                path.is_dir()
                and not path.name.startswith(".")
                and name_key(_name_of(path.name)) == name_key(name)
            ):
                return path
        safe = _UNSAFE.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", name)
        if len(safe.encode(errors="replace")) > MAX_NAME_BYTES:
            raise InputError(f"The name {name[:40]}... is too long for a folder. Give a shorter one.")
        return self.folder / as_file_name(safe)

    def embed(
        self, extractor: Extractor, workers: Workers, only: Collection[str] = (), cache: bool = True
    ) -> list[Sample]:
        """The voices in all the clips, or only in those of these people. A useless clip brings a notice."""
        wanted = {name_key(name) for name in only} or set(self.names)
        wanted |= {name_key(c.base) for c in self.clips if c.base and wanted & {*map(name_key, c.spans)}}
        clips = [clip for clip in self.clips if wanted.intersection(map(name_key, clip.names))]
        outcomes = voices_in(clips, extractor, workers, cache)
        samples = []
        for clip, outcome in zip(clips, outcomes, strict=True):
            if isinstance(outcome, InputError):
                log.warning(f"{outcome} This clip is not used.")
            elif isinstance(outcome, SpkplugError):
                raise outcome
            else:
                samples += [Sample(clip, name, voice) for name, voice in outcome.items() if voice]
                for name in (name for name, voice in outcome.items() if not voice):
                    log.warning(f"{clip}: silent, or too short to enrol {name}. This clip is not used.")
        samples = [each for each in joined(samples, extractor) if name_key(each.name) in wanted]
        if not only:
            check_level(self.folder, samples, extractor)
        review(samples, extractor)
        return samples


def load_cast(folder: Path | str, extractor: Extractor, registry: Registry | None = None) -> Cast:
    """The voiceprint of each person in a voices folder, by name."""
    if not Path(folder).is_dir():
        raise UsageError(f"--voices {folder}: no such folder.")
    return Voices.of(Library.scan(Path(folder), registry).embed(extractor, Workers()), extractor).cast


def _clip(path: Path, root: Path, texts: list[Path], registry: Registry | None) -> Clip:
    parts = path.relative_to(root).parts
    name = _name_of(parts[0] if len(parts) > 1 else path.stem)
    if LEARNED in parts[1:-1]:
        try:
            saved = json.loads(path.with_suffix(".json").read_bytes())
            evidence = tuple(Evidence(**each) for each in saved["evidence"])
            why = Candidate(name, min(float(saved["confidence"]), 1.0), evidence)
            # Another name than the evidence has means that the user has renamed the folder.
            is_renamed = _name_of(str(saved.get("name", name))) != name
            spelling: Spelling = saved["spelling"] if saved.get("spelling") in get_args(Spelling) else "text"
            return Clip(path, {name: None}, why, "user" if is_renamed else spelling)
        except (OSError, ValueError, LookupError, TypeError):
            log.warning(f"{path}: its evidence is missing, so it is not used. If it is right, move it up.")
            return Clip(path, {})
    # In a person's folder a text file is a note, even one that looks like Audacity's labels.
    for text in (text for text in texts if len(parts) == 1 or text.suffix.lower() != ".txt"):
        found = probe(text, path.stem, registry)
        if found.format and not found.result:
            log.warning(f"{found.problem} So {path.name} is not used.")
            return Clip(path, {})
        if found.result and found.result.turns():
            if spans := _labelled(found.result):
                return Clip(path, spans)
            if len(found.result.speakers) > 1:
                log.warning(f"{text}: its speakers have no names, so {path.name} is not used.")
                return Clip(path, {})
    return Clip(path, {name: None})


def _of_people(clips: list[Clip], root: Path) -> list[Clip]:
    """Nobody is called "clip", "voices" or "Hosts"."""
    strays = {}
    for clip in clips:
        top = root / clip.path.relative_to(root).parts[0]
        inside = map(_name_of, clip.path.relative_to(root).with_suffix("").parts[1:])
        for name in (name for name, spans in clip.spans.items() if spans is None):
            if top == clip.path and is_generic(name):
                strays[clip] = name
            elif top != clip.path and name == LEARNED:
                raise too_low(root, name)
            elif top != clip.path and (
                name_key(name) in COLLECTIONS or any(is_group(name, each) for each in inside)
            ):
                raise too_high(root, top, f'called "{name}"')
    for clip, name in strays.items():
        if len(strays) == len(clips):
            raise too_low(root, name)
        log.warning(f'{clip}: not used, since "{name}" is no name. Move it into its person\'s folder.')
    return [clip for clip in clips if clip not in strays]


def _with_bases(clips: list[Clip], root: Path) -> list[Clip]:
    """A loose clip's suffix is part of its name, unless it is a copy's or other names share the rest."""
    names = {name_key(name): name for clip in clips for name in clip.spans}
    sharing = Counter(name_key(without_suffix(name)) for name in names.values())

    def based(clip: Clip) -> Clip:
        name, spans = next(iter(clip.spans.items()))
        if clip.path.parent != root or spans is not None or (base := without_suffix(name)) == name:
            return clip
        if sharing[name_key(base)] > 1:
            return attrs.evolve(clip, base=names.setdefault(name_key(base), base))
        return attrs.evolve(clip, spans={base: None}) if is_copy(name) else clip

    return [based(clip) for clip in clips]


def _labelled(labels: Result) -> dict[str, Floats | None]:
    """Ids such as MEE009 serve as names here, since the user chose them; SPEAKER_00 does not."""
    chosen = (each for each in labels.speakers if each.name or not _NUMBERED.fullmatch(each.id))
    near = neighbourhoods(labels)
    return {each.label: solo_spans(near[each.id], {each.id}) for each in chosen if each.id in near}


def _name_of(stem: str) -> str:
    return " ".join(unicodedata.normalize("NFC", unquote(as_text(stem))).split())
